"""What each act was done to, and the fingerprint by which its repeat is known. Review tokens leave the record."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_ANSWERS = ("approve", "reject", "edit", "more-evidence")
_TOKEN_FIRST = re.compile(r"^token [^;]*(; |$)")
_TOKEN_QUOTED = re.compile(r"^the token .* names no review request$")


def upgrade() -> None:
    op.add_column("acts", sa.Column("subject", sa.Text()))
    op.add_column("acts", sa.Column("request", sa.Text()))
    op.create_index(op.f("ix_acts_subject"), "acts", ["subject"], unique=False)

    texts = sa.column("detail", sa.JSON()), sa.column("refused", sa.JSON(none_as_null=True))
    acts, db = sa.table("acts", sa.column("id"), sa.column("act"), *texts), op.get_bind()
    for row in db.execute(sa.select(acts).where(acts.c.act.in_(_ANSWERS))).all():
        detail = _TOKEN_FIRST.sub("", row.detail)
        refused = row.refused and _TOKEN_QUOTED.sub("the token names no review request", row.refused)
        db.execute(sa.update(acts).where(acts.c.id == row.id).values(detail=detail, refused=refused))
