import pytest

from analysis import ScreeningRules
from annotate import Study
from annotate.model.errors import PairjuryError
from annotate.model.settings import Settings
from annotate.services import settings_file
from tests.support import Person, fill


def test_a_study_screens_by_the_same_rules_as_a_file(study):
    assert ScreeningRules(**study.settings.screening.model_dump()) == ScreeningRules()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[screening]\nside_shar = 0.7", "screening.side_shar is not a setting"),
        ("[design]\nlabels_per_pair = 0", "design.labels_per_pair"),
        ("[design\n", "line 1"),
    ],
)
def test_a_mistake_is_named(study, text, complaint):
    study.settings_path.write_text(text)
    with pytest.raises(PairjuryError, match=complaint):
        Study.open(study.folder)


def test_a_change_keeps_the_comments_and_any_text(study):
    text = 'Say """no""" to \\ and\n\n[design]\nlabels_per_pair = 9 "'
    study.configure(instructions=text, design={"lease_minutes": 3})
    again = Study.open(study.folder).settings
    assert (again.instructions.strip(), again.design.labels_per_pair) == (text, 3)
    assert again.design.lease_minutes == 3
    assert "# When an annotator is excluded" in study.settings_path.read_text()


def test_labels_are_saved_while_the_settings_are_half_typed(study):
    person = Person(fill(study), "p")
    good = study.settings_path.read_text()
    study.settings_path.write_text("[design")
    assert person.work(2) == 2
    study.settings_path.write_text(good)
    assert len(study.labels()) == 2


def test_the_template_states_the_defaults():
    assert settings_file.load(settings_file.TEMPLATE) == Settings()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"instructions": "Prefer brevity."}, "instructions was changed after"),
        ({"consensus": {"tiebreak": True}}, "consensus.tiebreak was changed from False to True"),
        ({"consensus": {"low_confidence": 3}}, "low_confidence was changed from 2.0 to 3.0"),
    ],
)
def test_what_annotators_are_asked_is_disclosed_too(study, change, said):
    Person(fill(study), "p").work(1)
    study.configure(**change)
    assert said in " ".join(study.agreement().notes)


def test_only_rule_changes_after_the_first_label_are_disclosed(study):
    study.configure(screening={"tie_share": 0.7})
    Person(fill(study), "p").work(1)
    study.settings_path.write_text("[screening]\ntie_share = 0.7\nside_share = 0.9")
    results = Study.open(study.folder).results()
    for notes in (results.agreement().notes, study.audit().notes):
        [disclosed] = [note for note in notes if "after labelling began" in note]
        assert "screening.side_share was changed from 0.65 to 0.9" in disclosed
