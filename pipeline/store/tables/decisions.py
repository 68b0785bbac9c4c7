"""What people decided. These rows are inputs: no stage rewrites them."""

from pipeline.store.schema import Column, Table
from pipeline.store.tables.columns import REGION

DECISIONS = Table(
    "decisions",
    "One row a decision. The newest on a topic, subject, context and region stands.",
    (
        Column(
            "topic",
            "varchar",
            "'curation', 'label', 'rating', 'name', 'merge', 'split', 'ignore_track' or "
            "'ignore_artist'.",
        ),
        Column("subject", "varchar", "The track id, artist or occasion that it is about."),
        Column("context", "varchar", "The occasion or playlist it holds for.", is_nullable=True),
        REGION.nullable(),
        Column("value", "varchar", "What was decided. Null undoes it.", is_nullable=True),
        Column("decided_by", "varchar", "Who decided."),
        Column("decided_at", "timestamp", "When, in UTC."),
    ),
)
