"""### Learn embeddings and attributes

Learns the co-listen embeddings and then each track's attributes, from whatever listens,
playlists, labels and audio are loaded. It runs weekly, since tastes move slowly and this is the
costliest stage. Trigger it after loading new labels. With nothing new it does nothing.
"""

from functools import partial

from airflow.sdk import chain, dag, task

from pipeline.orchestration import context, wiring
from pipeline.orchestration.context import draft_name
from pipeline.orchestration.relay import Relay
from pipeline.orchestration.wiring import ATTRIBUTES, Order
from pipeline.stages.freshness import mark_done
from pipeline.stages.sound.learning import write_attributes, write_embeddings

home = wiring.open_home()
STEPS = {"embeddings": write_embeddings, "attributes": write_attributes}


def relay(_: Order) -> Relay:
    return Relay(home, draft_name(), STEPS | {"mark": partial(mark_done, work="sound")})


@task(outlets=[ATTRIBUTES])
def publish(order: Order) -> None:
    context.announce(ATTRIBUTES, relay(order).publish())


@dag(
    description="Learns co-listen embeddings and the tracks' attributes",
    doc_md=__doc__,
    schedule="0 3 * * 1",
    max_active_runs=1,
    **wiring.dag_defaults(home),
)
def almanac_attributes() -> None:
    everything = {"label": ""}
    chain(*wiring.audited(relay, everything, *STEPS), publish(everything))


almanac_attributes()
