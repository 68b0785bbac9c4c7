"""The shapes of input. Peers are told the shape, as the author of a script would know it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    description: str
    days: int = 4
    track: tuple[str, ...] = ("track_id",)
    suffix: str = "parquet"
    is_daily: bool = True  # Whether each file holds exactly one local day.
    has_regions: bool = False


SHAPES = {
    # Three weeks hold the windows of Christmas and New Year's Eve, and over 200M listens.
    "integers": Shape("integer ids, Parquet, a file a day", days=21),
    "strings": Shape("string ids"),
    "titles": Shape("title and artist only", track=("title", "artist")),
    "csv": Shape("CSV", suffix="csv"),
    "unsorted": Shape("one unsorted file", is_daily=False),
    "regions": Shape("fifty regions, a file a UTC day", is_daily=False, has_regions=True),
    "crowded": Shape("ten days' listens in one day", days=10, is_daily=False),
}

# Fifty countries that have one time zone each.
ZONES = dict(
    pair.split("=")
    for pair in """
    AE=Asia/Dubai AT=Europe/Vienna BE=Europe/Brussels BG=Europe/Sofia BO=America/La_Paz
    CH=Europe/Zurich CO=America/Bogota CR=America/Costa_Rica CZ=Europe/Prague DK=Europe/Copenhagen
    DO=America/Santo_Domingo EE=Europe/Tallinn EG=Africa/Cairo FI=Europe/Helsinki FR=Europe/Paris
    GB=Europe/London GH=Africa/Accra GR=Europe/Athens GT=America/Guatemala HK=Asia/Hong_Kong
    HN=America/Tegucigalpa HU=Europe/Budapest IE=Europe/Dublin IL=Asia/Jerusalem IN=Asia/Kolkata
    IT=Europe/Rome JM=America/Jamaica JP=Asia/Tokyo KE=Africa/Nairobi KR=Asia/Seoul
    LT=Europe/Vilnius LV=Europe/Riga NG=Africa/Lagos NL=Europe/Amsterdam NO=Europe/Oslo
    NP=Asia/Kathmandu PA=America/Panama PE=America/Lima PH=Asia/Manila PK=Asia/Karachi
    PL=Europe/Warsaw RO=Europe/Bucharest SA=Asia/Riyadh SE=Europe/Stockholm SG=Asia/Singapore
    TH=Asia/Bangkok TR=Europe/Istanbul UY=America/Montevideo VN=Asia/Ho_Chi_Minh
    ZA=Africa/Johannesburg
    """.split()  # noqa: SIM905
)
