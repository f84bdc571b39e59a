"""A plant. In the product this module would be in store/records, and its table would come with a migration."""

from sqlalchemy import Boolean, Column, MetaData, Text

from store.changelog import changes
from store.db.tables.base import required, user_table
from store.patches import Long, Patch, Title
from store.records.base import Record

TABLE = user_table(
    "plants", required("name", Text), Column("care", Text), required("indoors", Boolean), metadata=MetaData()
)


class Plant(Record):
    KIND, NOUN, TABLE, SEARCH_CODE = "plants", "plant", TABLE, 63

    name: str
    care: str | None = None
    indoors: bool = True

    @property
    def label(self):
        return self.name

    @property
    def body(self):
        return self.care or ""

    def describe(self, local):
        return f"🌱 {self.name}"


class PlantPatch(Patch):
    name: Title | None = None
    care: Long | None = None
    indoors: bool | None = None


def create(scope, patch):
    return update(scope, Plant(id=patch.replaces, name=patch.require("name")), patch)


def update(scope, plant, patch):
    return changes.save(scope, plant.but(**patch.values("name", "indoors", optional=("care",))))
