"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "crowd",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("consent", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("most_people", sa.Integer(), nullable=False),
        sa.Column("most_labels", sa.Integer(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_crowd"),
        sa.UniqueConstraint("sha256", name="uq_crowd_sha256"),
    )
    op.create_table(
        "draw",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("pairs", sa.Integer(), nullable=False),
        sa.Column("labels", sa.Integer(), nullable=False),
        sa.Column("tags", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_draw"),
    )
    op.create_table(
        "identity",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("reviewed", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_identity"),
    )
    op.create_table(
        "model",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("family", sa.String(), nullable=True),
        sa.Column("lineage", sa.String(), nullable=True),
        sa.Column("revision", sa.String(), nullable=True),
        sa.Column("decoding", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("name", name="pk_model"),
    )
    op.create_table(
        "prompt",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_prompt"),
        sa.UniqueConstraint("key", name="uq_prompt_key"),
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("provider", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("revision", sa.String(), nullable=True),
        sa.Column("decoding", sa.String(), nullable=False),
        sa.Column("rubric_version", sa.Integer(), nullable=True),
        sa.Column("cost", sa.Float(), nullable=False),
        sa.Column("rubric", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_run"),
        sa.UniqueConstraint("name", "key", name="uq_run_name_key"),
    )
    op.create_table(
        "source",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_source"),
        sa.UniqueConstraint("sha256", name="uq_source_sha256"),
    )
    op.create_table(
        "attempt",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=True),
        sa.Column("served_model", sa.String(), nullable=True),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("input_tokens", sa.Integer(), nullable=True),
        sa.Column("output_tokens", sa.Integer(), nullable=True),
        sa.Column("cost", sa.Float(), nullable=True),
        sa.Column("detail", sa.String(), nullable=True),
        sa.Column("criteria", sa.String(), nullable=True),
        sa.Column("url", sa.String(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("reply", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_attempt_run_id"),
        sa.PrimaryKeyConstraint("id", name="pk_attempt"),
    )
    op.create_index("ix_attempt_run_id_item", "attempt", ["run_id", "item"], unique=False)
    op.create_table(
        "person",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("crowd_id", sa.Integer(), nullable=True),
        sa.Column("consented", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(["crowd_id"], ["crowd.id"], name="fk_person_crowd_id"),
        sa.PrimaryKeyConstraint("id", name="pk_person"),
        sa.UniqueConstraint("name", name="uq_person_name"),
    )
    op.create_table(
        "reference",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("prompt_id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("verifier", sa.String(), nullable=False),
        sa.Column("tolerance", sa.Float(), nullable=False),
        sa.Column("reference", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompt.id"], name="fk_reference_prompt_id"),
        sa.PrimaryKeyConstraint("id", name="pk_reference"),
    )
    op.create_index("ix_reference_prompt_id", "reference", ["prompt_id"], unique=False)
    op.create_table(
        "response",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("prompt_id", sa.Integer(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("variant", sa.String(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=True),
        sa.Column("correct", sa.Boolean(), nullable=True),
        sa.Column("sha256", sa.String(), nullable=True),
        sa.Column("masked", sa.String(), nullable=True),
        sa.Column("text", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompt.id"], name="fk_response_prompt_id"),
        sa.PrimaryKeyConstraint("id", name="pk_response"),
        sa.UniqueConstraint(
            "prompt_id", "model", "variant", name="uq_response_prompt_id_model_variant"
        ),
    )
    op.create_table(
        "tag",
        sa.Column("prompt_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["prompt_id"], ["prompt.id"], name="fk_tag_prompt_id"),
        sa.PrimaryKeyConstraint("prompt_id", "name", name="pk_tag"),
    )
    op.create_table(
        "task",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("item", sa.BigInteger(), nullable=False),
        sa.Column("outcome", sa.String(), nullable=True),
        sa.Column("owner", sa.String(), nullable=True),
        sa.Column("expires", sa.Float(), nullable=False),
        sa.Column("reserved", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_task_run_id"),
        sa.PrimaryKeyConstraint("run_id", "item", name="pk_task"),
    )
    op.create_index("ix_task_owner", "task", ["owner"], unique=False)
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.Column("lead_id", sa.Integer(), nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["lead_id"], ["person.id"], name="fk_decision_lead_id"),
        sa.PrimaryKeyConstraint("id", name="pk_decision"),
    )
    op.create_index("ix_decision_kind", "decision", ["kind"], unique=False)
    op.create_table(
        "derivation",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("response_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("run_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["response_id"], ["response.id"], name="fk_derivation_response_id"),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_derivation_run_id"),
        sa.ForeignKeyConstraint(["source_id"], ["response.id"], name="fk_derivation_source_id"),
        sa.PrimaryKeyConstraint("id", name="pk_derivation"),
        sa.UniqueConstraint("response_id", name="uq_derivation_response_id"),
    )
    op.create_table(
        "link",
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("lead", sa.Boolean(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name="fk_link_person_id"),
        sa.PrimaryKeyConstraint("sha256", name="pk_link"),
    )
    op.create_index("ix_link_person_id", "link", ["person_id"], unique=False)
    op.create_table(
        "logprob",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=True),
        sa.Column("response_id", sa.Integer(), nullable=False),
        sa.Column("logprob", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["response_id"], ["response.id"], name="fk_logprob_response_id"),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_logprob_run_id"),
        sa.PrimaryKeyConstraint("id", name="pk_logprob"),
    )
    op.create_table(
        "pair",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("first_id", sa.Integer(), nullable=False),
        sa.Column("second_id", sa.Integer(), nullable=False),
        sa.Column("listed", sa.Boolean(), nullable=False),
        sa.Column("chances", sa.String(), nullable=False),
        sa.Column("draw_id", sa.Integer(), nullable=True),
        sa.Column("planned", sa.Integer(), nullable=False),
        sa.Column("picked", sa.Integer(), nullable=False),
        sa.Column("stratum", sa.String(), nullable=True),
        sa.Column("rank", sa.Float(), nullable=False),
        sa.Column("wanted", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("disputed", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["draw_id"], ["draw.id"], name="fk_pair_draw_id"),
        sa.ForeignKeyConstraint(["first_id"], ["response.id"], name="fk_pair_first_id"),
        sa.ForeignKeyConstraint(["second_id"], ["response.id"], name="fk_pair_second_id"),
        sa.PrimaryKeyConstraint("id", name="pk_pair"),
        sa.UniqueConstraint("first_id", "second_id", name="uq_pair_first_id_second_id"),
    )
    op.create_index("ix_pair_disputed", "pair", ["disputed"], unique=False)
    op.create_index("ix_pair_draw_id", "pair", ["draw_id"], unique=False)
    op.create_index(
        "ix_pair_wanted",
        "pair",
        ["rank", "wanted"],
        unique=False,
        sqlite_where=sa.text("wanted > 0"),
        postgresql_where=sa.text("wanted > 0"),
    )
    op.create_table(
        "assignment",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("matchup", sa.String(), nullable=False),
        sa.Column("lean", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("expires", sa.Float(), nullable=True),
        sa.Column("answered", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["pair_id"], ["pair.id"], name="fk_assignment_pair_id"),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name="fk_assignment_person_id"),
        sa.PrimaryKeyConstraint("id", name="pk_assignment"),
        sa.UniqueConstraint(
            "person_id", "pair_id", "purpose", name="uq_assignment_person_id_pair_id_purpose"
        ),
    )
    op.create_index("ix_assignment_expires", "assignment", ["expires"], unique=False)
    op.create_index(
        "ix_assignment_pair_id_expires", "assignment", ["pair_id", "expires"], unique=False
    )
    op.create_index(
        "ix_assignment_person_id_expires", "assignment", ["person_id", "expires"], unique=False
    )
    op.create_index(
        "ix_assignment_person_id_matchup", "assignment", ["person_id", "matchup"], unique=False
    )
    op.create_table(
        "gold",
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("expected", sa.String(), nullable=False),
        sa.Column("explanation", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["pair_id"], ["pair.id"], name="fk_gold_pair_id"),
        sa.PrimaryKeyConstraint("pair_id", name="pk_gold"),
    )
    op.create_table(
        "judgment",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("judge", sa.String(), nullable=False),
        sa.Column("run", sa.String(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("order_known", sa.Boolean(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("winner", sa.String(), nullable=True),
        sa.Column("failure", sa.String(), nullable=True),
        sa.Column("score_a", sa.Float(), nullable=True),
        sa.Column("score_b", sa.Float(), nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["pair_id"], ["pair.id"], name="fk_judgment_pair_id"),
        sa.PrimaryKeyConstraint("id", name="pk_judgment"),
        sa.UniqueConstraint(
            "pair_id",
            "judge",
            "run",
            "swapped",
            "repeat",
            name="uq_judgment_pair_id_judge_run_swapped_repeat",
        ),
    )
    op.create_table(
        "recognition",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("winner", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["pair_id"], ["pair.id"], name="fk_recognition_pair_id"),
        sa.ForeignKeyConstraint(["run_id"], ["run.id"], name="fk_recognition_run_id"),
        sa.PrimaryKeyConstraint("run_id", "pair_id", "swapped", name="pk_recognition"),
    )
    op.create_table(
        "label",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=False),
        sa.Column("person_id", sa.Integer(), nullable=True),
        sa.Column("assignment_id", sa.String(), nullable=True),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("swapped", sa.Boolean(), nullable=False),
        sa.Column("order_known", sa.Boolean(), nullable=False),
        sa.Column("winner", sa.String(), nullable=False),
        sa.Column("confidence", sa.Integer(), nullable=True),
        sa.Column("seconds", sa.Float(), nullable=True),
        sa.Column("note", sa.String(), nullable=True),
        sa.Column("time", sa.Float(), nullable=True),
        sa.Column("probability", sa.Float(), nullable=True),
        sa.Column("expected", sa.String(), nullable=True),
        sa.CheckConstraint("winner IN ('a', 'b', 'tie', 'discard')", name="ck_label_winner"),
        sa.CheckConstraint("confidence BETWEEN 1 AND 5", name="ck_label_confidence"),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignment.id"], name="fk_label_assignment_id"
        ),
        sa.ForeignKeyConstraint(["pair_id"], ["pair.id"], name="fk_label_pair_id"),
        sa.ForeignKeyConstraint(["person_id"], ["person.id"], name="fk_label_person_id"),
        sa.PrimaryKeyConstraint("id", name="pk_label"),
        sa.UniqueConstraint("key", name="uq_label_key"),
    )
    op.create_index("ix_label_assignment_id", "label", ["assignment_id"], unique=False)
    op.create_index("ix_label_pair_id", "label", ["pair_id"], unique=False)
    op.create_index("ix_label_person_id", "label", ["person_id"], unique=False)
    op.create_table(
        "skip",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("assignment_id", sa.String(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("time", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["assignment_id"], ["assignment.id"], name="fk_skip_assignment_id"),
        sa.PrimaryKeyConstraint("id", name="pk_skip"),
        sa.UniqueConstraint("key", name="uq_skip_key"),
    )
    op.create_index("ix_skip_assignment_id", "skip", ["assignment_id"], unique=False)

    op.bulk_insert(sa.table("identity", sa.column("id")), [{"id": secrets.token_hex(8)}])
