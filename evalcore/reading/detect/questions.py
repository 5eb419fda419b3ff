"""Find the questions and rounds of all the files, and match them by name."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, islice

import numpy as np
import pandas as pd
from msgspec.structs import replace

from evalcore.arrays import Ints
from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.detect import answers as rules
from evalcore.reading.detect.answers import Answer, Likeness
from evalcore.reading.detect.drafts import Draft
from evalcore.reading.detect.splits import mark_rounds, split_rows
from evalcore.reading.file import FileReading, names_in
from evalcore.reading.plan import LABEL_ROLES, Remark
from evalcore.reading.profile import Profile, joint_codes
from evalcore.reading.recipe import Recipe
from evalcore.study.notes import Note, Step
from evalcore.study.spelling import spelled

_AS_ONE = Step("If they are all sources of one question, use {}.", one_question=True)
_MOST_FILE_PAIRS = 12


def with_questions(readings: list[FileReading], recipe: Recipe) -> list[FileReading]:
    """The files, which were guessed as if they had one question and one round, with all that they have."""
    saved = recipe.plan.files if recipe.plan and not recipe.plan.overrides.one_question else ()
    if recipe.one_question or all(file.plan in saved for file in readings):
        return readings
    return recipe.in_use[0].blob.remember(
        "questions",
        (tuple(file.plan for file in readings), recipe.role, recipe.label_separator, saved),
        lambda: _found(readings, recipe, [file for file in readings if file.plan in saved]),
    )


def _found(readings: list[FileReading], recipe: Recipe, saved: list[FileReading]) -> list[FileReading]:
    drafts = {
        file: Draft(upload, recipe, file, file)
        for upload, file in zip(recipe.in_use, readings, strict=True)
        if file not in saved and file.layout not in ("training", "label names", "tokens", "spans")
    }
    split_rows(list(drafts.values()))
    mark_rounds(list(drafts.values()))
    columnar = [draft for draft in drafts.values() if "question" not in draft.splits.values()]
    columnar = [draft for draft in columnar if not draft.part.having("count")]
    # As released, naming one column of labels chooses that question.
    chosen = [name for name, role in recipe.role if role.strip().lower() == "label"]
    if len(set(chosen)) != 1:
        for draft in columnar:
            _within_file(draft, only_given=bool(chosen), beside=[each for each in drafts.values() if each is not draft])
        _across_files([draft for draft in columnar if not draft.answers], only_given=bool(chosen))
    known = [question for file in saved for question in questions_of(file)]
    for draft in sorted(drafts.values(), key=lambda each: any(answer.owner for answer in each.answers.values())):
        _split_as_known(draft, known)
        known += [answer.question for answer in draft.answers.values()]
        for name in (name for name, role in draft.splits.items() if role == "question"):
            known += names_in(draft.whole.table.columns[name]).names.tolist()
    if by_slug := {words.slug(question): question for question in reversed(known)}:
        for draft in columnar:
            _by_name(draft, by_slug)
    _find_remarks([draft for draft in drafts.values() if draft.answers])
    found = [drafts[file].reading() if file in drafts else file for file in readings]
    return _by_labels(found) if known else found


def questions_of(file: FileReading) -> list[str]:
    in_rows = [] if (cells := file.first("question")) is None else names_in(cells).names.tolist()
    return list(dict.fromkeys([*in_rows, *(column.question for column in file.plan.columns if column.question)]))


def _split_as_known(draft: Draft, known: Sequence[str]) -> None:
    """Where another file asks `tone`, `tone_my_model` is the answer of `my_model`, and not to `tone_my`."""
    if not known or not any(answer.owner for answer in draft.answers.values()):
        return
    questions = {words.slug(question): question for question in known}
    again = {name: answer for name in draft.answers if (answer := rules.named_after(name, questions))}
    n_before, n_after = (len({answer.question for answer in each.values()}) for each in (draft.answers, again))
    if (len(again), n_after) == (len(draft.answers), n_before):
        draft.answers = again
        draft.notes = [note for note in draft.notes if note.code != "questions-in-headers"]


def _within_file(draft: Draft, *, only_given: bool, beside: Sequence[Draft]) -> None:
    table = draft.part.table
    if exported := [name for name in table.questions if draft.given.get(name, "label") in LABEL_ROLES]:
        _ask(draft, [name for name in exported if name in draft.given or not only_given])
    elif draft.part.having("who"):
        _beside_who(draft, only_given=only_given)
    elif len(table.columns) > 3 and not only_given and any(map(rules.has_two_parts, table.columns)):
        _in_headers(draft, beside)
    if not (draft.answers or only_given or draft.part.having("who")):
        _gold_of_several(draft)


def _ask(draft: Draft, names: Sequence[str]) -> None:
    if len(names) > 1:
        draft.answers = {name: Answer(name) for name in names}


def _beside_who(draft: Draft, *, only_given: bool) -> None:
    """In `item,coder,tone,topic`, the columns in which an item's rows differ, unless they describe the coder."""
    file = draft.part
    marked = [name for name in file.table.columns if draft.given.get(name) == "label"]
    items, who = list(file.having("item").values()), file.first("who")
    spare = [column for column in file.plan.columns if column.role not in ("item", "who", "text")]
    if only_given or not items or len(spare) < 2 or file.table.dialect.tool:
        return _ask(draft, marked)
    assert who is not None
    columns = [column for column in draft.candidates() if not words.kind_named(column.header, surely=True)]
    n_people = joint_codes([who])[1]
    columns = [col for col in columns if len(col.texts) < 2 or joint_codes([who, col.cells])[1] > n_people]
    if len(columns) < 2 or _is_one_prediction(draft):
        return _ask(draft, marked)
    first, second = rules.rows_of_one_item(joint_codes(items)[0])
    compared = {
        column: rules.likeness(column.cells.take(first), column.cells.take(second), numeric=column.numeric)
        for column in columns
    }
    places = {name: at for at, name in enumerate(file.table.columns)}
    after = places[next(iter(file.having("who")))]
    compared = {column: found for column, found in compared.items() if found.differ or places[column.name] > after}
    chosen = {column.name for column in rules.questions_among(compared, from_first=True)}
    if marked and not chosen:
        chosen = {column.name for column, found in compared.items() if found.differ and found.agree}
    _ask(draft, sorted(chosen.union(marked), key=places.__getitem__))
    return _tell_of_unanimous(draft, compared)


def _is_one_prediction(draft: Draft) -> bool:
    """Beside a model's `prediction` or `label`, other columns are by-products of it."""
    theirs = (source for source in draft.part.sources if source.kind in ("model", "gold") and source.column)
    return any(rules.is_plain(source.column or "") for source in theirs)


def _tell_of_unanimous(draft: Draft, compared: Mapping[Profile, Likeness]) -> None:
    same = [col.name for col, found in compared.items() if not found.differ and found.pairs and len(col.texts) > 1]
    if same := [name for name in same if name in draft.answers and name not in draft.given]:
        text = f"Nobody differs in {first_few(same)} of {quoted(draft.upload.name)}, which was read as a question."
        step = Step("If it came with the items, use {}.", role=f"{same[0]}=slice")
        draft.notes.append(Note.info(text, step, code="unanimous-question"))


def _in_headers(draft: Draft, beside: Sequence[Draft]) -> None:
    if (grid := rules.grid_in(draft.candidates())) is None:
        return
    questions = {words.slug(answer.question): answer.question for answer in grid.answers.values()}
    if not grid.sure:
        # With one list of labels, they may be variants of some models, which a source outside the grid shows.
        own = [source.column for source in draft.part.sources if source.kind == "gold"]
        others = [each for each in beside if each.part.sources]
        if any(name not in grid.answers for name in own) or any(
            not any(rules.named_after(name, questions) for name in each.part.table.columns) for each in others
        ):
            return
        owners = first_few(dict.fromkeys(answer.owner for answer in grid.answers.values()))
        text = f"The headers of {quoted(draft.upload.name)} were read as the answers of {owners} to the questions "
        text += f"{first_few(questions.values())}. If it is the other way round, put 'coder' in each person's name."
        draft.notes.append(Note.warning(text, _AS_ONE, code="questions-in-headers"))
    draft.answers = grid.answers


def _gold_of_several(draft: Draft) -> None:
    """`gold_tone, gold_topic`, as gold is downloaded, unless the file has labels that belong to neither."""
    headers = [name for name in draft.part.table.columns if words.has(name, words.GOLD)]
    if len(headers) < 2 or any(words.only(name, words.GOLD, words.LABEL) for name in headers):
        return
    found = {column.name: rules.gold_for(column.name) for column in draft.candidates() if column.name in headers}
    golds = {name: answer for name, answer in found.items() if answer}
    questions = {words.slug(answer.question): answer.question for answer in golds.values()}
    if len(questions) > 1 and all(rules.named_after(each.column or "", questions) for each in draft.part.sources):
        draft.answers = golds


def _across_files(drafts: Sequence[Draft], *, only_given: bool) -> None:
    """In a file for each coder, the columns that the files share and in which they differ."""
    drafts = [draft for draft in drafts if not draft.part.table.dialect.tool and not _is_one_prediction(draft)]
    drafts = [draft for draft in drafts if draft.part.who is None or len(draft.part.who.names) == 1]
    headers = Counter(words.slug(name) for draft in drafts for name in draft.part.table.columns)
    if sum(count > 1 for count in headers.values()) < 2:
        return
    columns = {
        draft: {
            words.slug(column.name): column
            for column in draft.candidates()
            if headers[words.slug(column.name)] > 1
            and not (words.kind_named(column.header, surely=True) or words.names_model(column.header))
            and (column.name in draft.given or not only_given)
        }
        for draft in drafts
    }
    of_coders = {key for key in headers if _describes_coder([own[key] for own in columns.values() if key in own])}
    columns = {draft: {key: own[key] for key in own if key not in of_coders} for draft, own in columns.items()}
    compared: dict[str, tuple[Profile, Likeness]] = {}
    several = [draft for draft in drafts if len(columns[draft]) > 1]
    pairs = ((a, b, *_same_items(a.part, b.part)) for a, b in combinations(several, 2) if a.round == b.round)
    for a, b, ours, theirs in islice((pair for pair in pairs if len(pair[2])), _MOST_FILE_PAIRS):
        for key in (key for key in columns[a] if key in columns[b]):
            first, second = columns[a][key], columns[b][key]
            found = rules.likeness(first.cells.take(ours), second.cells.take(theirs), numeric=first.numeric)
            best = compared.setdefault(key, (first, found))
            compared[key] = (best[0], max(best[1], found, key=lambda each: (each.differ, each.agree)))
    chosen = rules.questions_among(dict(compared.values()), from_first=False)
    marked = [col for col, _ in compared.values() if any(draft.given.get(col.name) == "label" for draft in drafts)]
    chosen += [column for column in marked if column not in chosen]
    if len(chosen) < 2 or (not marked and _are_sources(chosen, drafts, several)):
        return
    names = {words.slug(column.name): column.name for column in chosen}
    for draft in drafts:
        draft.answers = {column.name: Answer(names[key]) for key, column in columns[draft].items() if key in names}
        same = [col for key, col in columns[draft].items() if key in compared and not compared[key][1].differ]
        if draft.answers:
            draft.about_items = [col.name for col in same if col.name not in draft.answers and _can_filter(col)]
    _tell_of_unanimous(several[0], dict(compared.values()))
    if first_same := [name for name in several[0].about_items if not words.has(name, words.SLICE)]:
        text = f"No file differs in {first_few(first_same)}, which was taken to describe the items."
        step = Step("If it is a question, give it and the other questions the role label, using {}.", role="NAME=label")
        several[0].notes.append(Note.info(text, step, code="describes-items"))


def _describes_coder(columns: Sequence[Profile]) -> bool:
    """Whether a column is full of one value in each file, and not the same in all."""
    constant = all(len(column.texts) == 1 and column.texts.total() == len(column.sample) for column in columns)
    return constant and len({text for column in columns for text in column.texts}) > 1


def _can_filter(column: Profile) -> bool:
    return column.categorical and len(column.texts) > 1 and not words.has(column.header, words.GROUP, words.TEXT)


def _are_sources(columns: Sequence[Profile], drafts: Sequence[Draft], several: Sequence[Draft]) -> bool:
    """Columns with one list of labels are models if gold is a single column, and people if they agree row by row."""
    first = several[0].part.table.columns
    columns = [column for column in columns if first.get(column.name) is column.cells][:6]
    if len(columns) < 2 or any(column.within([columns[0]]) < 0.8 for column in columns):
        return False
    if any(source.kind == "gold" for draft in drafts if draft not in several for source in draft.part.sources):
        return True
    rows = _same_items(several[0].part, several[1].part)[0]
    batches = 2 * len(rows) < min(several[0].part.n_rows, several[1].part.n_rows, rules.MOST_PAIRS)
    return batches and all(rules.likeness(columns[0].sample, col.sample, numeric=False).agree for col in columns)


def _same_items(first: FileReading, second: FileReading) -> tuple[Ints, Ints]:
    """Some rows of two files that hold the same items."""
    keys = [list(file.having("item").values()) for file in (first, second)]
    if not all(keys):
        rows = np.arange(min(first.n_rows, rules.MOST_PAIRS) if first.n_rows == second.n_rows else 0)
        return rows, rows
    ours, theirs = (_ids(parts) for parts in keys)
    last = np.flatnonzero(~theirs.duplicated(keep="last"))
    places = theirs[last].get_indexer(ours)
    rows = np.flatnonzero(places >= 0)[: rules.MOST_PAIRS]
    return rows, last[places[rows]]


def _ids(parts: Sequence[Cells]) -> pd.Index:
    joined = parts[0].distinct.at()
    for cells in parts[1:]:
        joined = joined + "|" + cells.distinct.at()
    return joined


def _find_remarks(drafts: Sequence[Draft]) -> None:
    """Free text in which the coders of an item differ is their remark, and not what they labelled."""
    for draft in drafts:
        file = draft.part
        for name, cells in file.having("text").items():
            if name in draft.given or name in file.table.known or words.has(name, words.TEXT):
                continue
            other = next((each.part for each in drafts if each is not draft and name in each.part.table.columns), None)
            if file.who is not None and (items := list(file.having("item").values())):
                (ours, theirs), other = rules.rows_of_one_item(joint_codes(items)[0]), file
            elif other is not None:
                ours, theirs = _same_items(file, other)
            else:
                continue
            if rules.likeness(cells.take(ours), other.table.columns[name].take(theirs), numeric=False).differ:
                draft.remarks.append(name)


def _by_name(draft: Draft, questions: Mapping[str, str]) -> None:
    """Every file's columns that are named after a question, under the spelling that came first."""
    draft.answers = {
        name: Answer(questions[words.slug(answer.question)], answer.owner) for name, answer in draft.answers.items()
    }
    for column in draft.candidates():
        if column.name not in draft.answers and (answer := rules.named_after(column.name, questions)):
            plain_owner = not answer.owner or words.kind_named(answer.owner) or words.names_model(answer.owner)
            if plain_owner or not (draft.part.having("who") or Answer(answer.question) in draft.answers.values()):
                draft.answers[column.name] = answer
    draft.answers = {name: draft.answers[name] for name in draft.whole.table.columns if name in draft.answers}
    draft.about_items = [name for name in draft.about_items if name not in draft.answers]


def _by_labels(files: list[FileReading]) -> list[FileReading]:
    """A column that names no question answers the one whose labels it uses."""
    loose = {
        file: [col for col in file.plan.columns if col.role in (*LABEL_ROLES, "count") and not col.question]
        for file in files
        if not file.having("question")
    }
    if not any(loose.values()):
        return files
    labels = _labels_by_question(files)
    settled = []
    for file in files:
        columns, notes = {column.name: column for column in file.plan.columns}, []
        for column in loose.get(file, ()):
            cells = file.table.columns[column.name]
            used = {column.label or ""} if column.role == "count" else _labels_in(cells.distinct.names)
            fit = {question: len(used & theirs) / max(len(used | theirs), 1) for question, theirs in labels.items()}
            best, *rest = sorted(fit, key=lambda question: -fit[question])
            columns[column.name] = replace(column, question=best)
            text = f"{quoted(column.name)} of {quoted(file.name)} names no question, and was taken to answer "
            if not fit[best] or (rest and fit[rest[0]] > fit[best] / 2):
                text += f"{quoted(best)}. If it answers another, give the column that question's name."
                notes.append(Note.warning(text, code="which-question"))
            else:
                notes.append(Note.info(f"{text}{quoted(best)}, whose labels it uses.", code="which-question"))
        plan = replace(file.plan, columns=tuple(columns.values()), notes=(*file.plan.notes, *map(Remark.of, notes)))
        settled.append(FileReading(plan, file.table))
    return settled


def _labels_in(texts: pd.Index) -> set[str]:
    return {spelled(text).casefold() for text in texts[:1000]}


def _labels_by_question(files: Sequence[FileReading]) -> dict[str, set[str]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for file in files:
        asked = file.first("question")
        for column in (column for column in file.plan.columns if column.role in LABEL_ROLES):
            cells = file.table.columns[column.name].distinct
            if asked is not None:
                questions = names_in(asked)
                pairs = pd.DataFrame({"question": questions.codes, "cell": cells.codes}).drop_duplicates()
                for code, own in pairs[pairs["cell"] >= 0].groupby("question")["cell"]:
                    labels[questions.names[code]] |= _labels_in(cells.names[own.to_numpy()])
            elif column.question:
                labels[column.question] |= _labels_in(cells.names)
    return labels
