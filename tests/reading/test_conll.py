import pytest

from evalcore.reading.load import read_study
from evalcore.reading.recipe import Recipe
from tests.helpers import upload
from tests.reading.files import read, refusal

WORDS, TAGS = ["He", "said", '"', "#", ",", "ok"], ["PRON", "VERB", "PUNCT", "SYM", "PUNCT", "INTJ"]
CONLLU = (
    "# newdoc id = a\n# text = du vin\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\t_\tADP\tP\t_\t3\t_\t_\t_\n"
    "2\tle\t_\tDET\tD\t_\t3\t_\t_\t_\n2.1\tx\t_\tX\t_\t_\t_\t_\t_\t_\n3\tvin\t_\tNOUN\tN\t_\t0\t_\t_\t_\n\n"
    "# newdoc id = b\n1\toui\t_\tINTJ\tI\t_\t0\t_\t_\t_\n\n"
)


def columns(line, between="\n"):
    rows = [line(word, tag, at // 3, at % 3) for at, (word, tag) in enumerate(zip(WORDS, TAGS, strict=True))]
    return "\n".join(rows[:3]) + "\n" + between + "\n".join(rows[3:]) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        columns(lambda word, tag, *_: f"{word}\t{tag}"),
        columns(lambda word, tag, *_: f"{word} {tag}"),
        columns(lambda word, tag, _, at: f"{at + 1}   {word}  {tag}"),
        "word\ttag\n" + columns(lambda word, tag, *_: f"{word}\t{tag}"),
        "# sent_id = 1\n" + columns(lambda word, tag, *_: f"{word}\t{tag}"),
        "-DOCSTART- -X- O\n\n" + columns(lambda word, tag, *_: f"{word} x {tag}"),
        'Sentence #,Word,POS\ns1,He,PRON\n,said,VERB\n,"""",PUNCT\ns2,#,SYM\n,",",PUNCT\n,ok,INTJ\n',
        'He/PRON said/VERB "/PUNCT\n#/SYM ,/PUNCT ok/INTJ\n',
        '{"tokens": ["He", "said", "\\""], "tags": ["PRON", "VERB", "PUNCT"]}\n'
        '{"tokens": ["#", ",", "ok"], "tags": ["SYM", "PUNCT", "INTJ"]}\n',
    ],
)
def test_token_formats_give_the_same_stream(content):
    study = read({"gold.txt": content})
    assert (list(study.tokens.words.at()), list(study.space.spell(study.gold))) == (WORDS, TAGS)
    assert study.tokens.sentence.tolist() == [0, 0, 0, 1, 1, 1]


def test_conllu_has_words_documents_and_a_choice_of_tags():
    study = read({"gold.conllu": CONLLU})
    assert list(study.space.spell(study.gold)) == ["ADP", "DET", "NOUN", "INTJ"] and study.group.codes.tolist() == [
        0,
        0,
        0,
        1,
    ]
    assert read({"gold.conllu": CONLLU}, role={"XPOS": "label"}).labels == ("D", "I", "N", "P")
    assert "Line 10" in refusal({"gold.conllu": CONLLU.replace("\tI\t", "\t")})


def test_the_last_two_columns_are_gold_and_the_prediction():
    study = read({"out.txt": "Ann NNP B-PER B-PER\nran VBD O B-PER\n\nBob NNP B-PER O\n"})
    assert (list(study.space.spell(study.gold)), study.models) == (["B-PER", "O", "B-PER"], ("out",))


def test_gold_gives_the_items_wherever_it_comes():
    files = {"tagger.tsv": "token\ttag\ne\tX\n-\tX\nmail\tX\nit\tY\n", "gold.tsv": "token\ttag\ne-mail\tX\nit\tY\n"}
    assert list(read(files).tokens.words.at()) == ["e-mail", "it"]


def test_taggers_outputs_for_folds_stack():
    gold = columns(lambda word, tag, *_: f"{word}\t{tag}")
    first, second = gold.split("\n\n")
    study = read({"gold.tsv": gold, "crf_fold1.tsv": second, "crf_fold2.tsv": first})
    assert study.models == ("crf",) and list(study.predictions[0].folds.at()) == list("222111")


def test_a_training_file_gives_only_its_words():
    uploads = (upload("gold.conllu", CONLLU), upload("train.tsv", "token\ttag\nvin\tQ\n", training=True))
    study = read_study(Recipe(uploads))
    assert study.training_words == {"vin"} and "Q" not in study.labels
