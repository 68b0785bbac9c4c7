"""Selection, order, expansion and export."""
