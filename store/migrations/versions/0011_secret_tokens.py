"""Tokens become secrets, a signal is taken once, a held item may have an address of any length, and sites get ids."""

import secrets
from hashlib import sha256

import sqlalchemy as sa
from alembic import op

from store.migrations import old_passwords

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "taken_signals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_taken_signals"),
    )
    _make_tokens_secret()
    _mark_names_from_signals()
    old_passwords.remove(op.get_bind())
    _key_held_items_by_digest()
    _note_existing_sites()


def _make_tokens_secret() -> None:
    """The old ones could be worked out, and are in Temporal's histories. One that is spent does no harm."""
    op.add_column("script_calls", sa.Column("token", sa.Text()))
    op.create_index("ix_script_calls_token", "script_calls", ["token"])
    op.execute("UPDATE script_calls SET token = key WHERE kind = 'ask'")
    db = op.get_bind()
    for table, is_open in {"domain_reviews": "outcome IS NULL", "script_calls": "state IN ('open', 'waiting')"}.items():
        for old in db.scalars(sa.text(f"SELECT token FROM {table} WHERE token IS NOT NULL AND {is_open}")).all():
            renewal = sa.text(f"UPDATE {table} SET token = :new WHERE token = :old")
            db.execute(renewal, {"old": old, "new": secrets.token_hex(16)})


def _mark_names_from_signals() -> None:
    op.execute(
        """UPDATE settle_versions SET authorised_by = authorised_by || ' (unverified)' WHERE EXISTS (
            SELECT 1 FROM domain_reviews AS review
            WHERE review.via = 'signal' AND review.outcome = 'approved' AND review.version = settle_versions.number
            AND review.run_id LIKE settle_versions.scope || '.%'
        )"""
    )


def _key_held_items_by_digest() -> None:
    op.alter_column("held_over_items", "url", new_column_name="key")
    db = op.get_bind()
    for url in db.scalars(sa.text("SELECT DISTINCT key FROM held_over_items")).all():
        rekeying = sa.text("UPDATE held_over_items SET key = :key WHERE key = :url")
        db.execute(rekeying, {"url": url, "key": sha256(url.encode()).hexdigest()})


def _note_existing_sites() -> None:
    op.create_table(
        "sites",
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("site_id", sa.Text()),
        sa.PrimaryKeyConstraint("domain", name="pk_sites"),
    )
    # Feed readers already have these domains' entries. An edition's scope is its domain and then -YYYY-MM-DD.
    op.execute(
        "INSERT INTO sites (domain) SELECT DISTINCT domain FROM runs "
        "WHERE domain IN (SELECT substr(scope, 1, length(scope) - 11) FROM settle_versions)"
    )
