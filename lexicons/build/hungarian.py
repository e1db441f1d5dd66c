"""Build the Hungarian lexicons that come from CLDR and Faker."""

import babel
from english import CLDR, NOT_TERRITORIES
from faker.providers.person.hu_HU import Provider as HungarianPeople
from lexicon_file import write_lexicon


def write_places() -> None:
    hungarian = babel.Locale("hu")
    territories = [name for code, name in hungarian.territories.items() if code not in NOT_TERRITORIES]
    cities = [zone["city"] for zone in hungarian.time_zones.values() if "city" in zone]
    for file, names, about in [
        ("countries", territories, "Countries and regions of the world."),
        ("cities", cities, "The cities that name time zones."),
    ]:
        write_lexicon(f"hu/{file}.txt", (name.split(" (")[0].split(",")[0] for name in names), about=about, **CLDR)


def write_given_names() -> None:
    write_lexicon(
        "hu/given-names.txt",
        [*HungarianPeople.first_names_male, *HungarianPeople.first_names_female],
        about="Hungarian given names.",
        source="Faker (PyPI faker).",
        licence="MIT, copyright 2012 Daniele Faraglia.",
    )


if __name__ == "__main__":
    write_places()
    write_given_names()
