"""Which rankings a run is about."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """Occasions, regions and years to bring up to date. An empty tuple means all of them."""

    occasions: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    years: tuple[int, ...] = ()

    def includes(self, occasion: str, region: str, year: int) -> bool:
        return (
            (not self.occasions or occasion in self.occasions)
            and (not self.regions or region in self.regions)
            and (not self.years or year in self.years)
        )


EVERYTHING = Scope()
