"""Sentences as HTML, with gold's tokens above the tagger's. Every difference has a word as well as a colour."""

from collections.abc import Sequence
from html import escape

from evalcore.analysis.tokens.sentences import Sentence, Stretch
from evalcore.report.tokens.overview import CAUSE_COLOURS

_STYLE = """
.ev-sentence { display: flex; flex-wrap: wrap; gap: 0.6rem 2px; padding: 0.6rem 0; border-top: 1px solid #868e9644; }
.ev-stretch { display: grid; grid-template-rows: 2.7em 2.7em 1.2em; padding: 2px; border-radius: 0.35rem;
  max-width: 100%; overflow-x: auto; overflow-y: hidden; text-align: center; white-space: pre; line-height: 1.25; }
.ev-stretch > div { display: flex; gap: 2px; padding-bottom: 2px; }
.ev-stretch > div > span { flex: 1 0 auto; padding: 0 0.25rem; border: 1px solid transparent; border-radius: 0.25rem; }
.ev-stretch:not(.ev-side) > div + div { background: #868e961c; border-radius: 0.25rem; }
.ev-stretch small { display: block; font-size: 0.72em; opacity: 0.8; }
.ev-stretch > small { padding: 0 0.25rem; font-style: italic; }
.ev-stretch.ev-unscored, .ev-stretch.ev-side { opacity: 0.6; }
.ev-stretch.ev-side { text-align: left; width: 5.5rem; font-size: 1em; }
.ev-stretch.ev-found { outline: 2px solid currentColor; outline-offset: -1px; }
""" + "".join(f".ev-stretch.ev-{cause} {{ background: {colour}38; }}\n" for cause, colour in CAUSE_COLOURS.items())
_STYLE += f".ev-stretch.ev-tokenization > div > span {{ border-color: {CAUSE_COLOURS['tokenization']}; }}"
_REMARKS = {"mapping": "tagset", "tagging": "wrong tag", "unscored": "not scored"}


def sentences_html(sentences: Sequence[Sentence]) -> str:
    return f"<style>{_STYLE}</style>{''.join(map(_sentence, sentences))}"


def _sentence(sentence: Sentence) -> str:
    sides = f"<div>Gold</div><div>Tagger</div><small>Sentence {sentence.number:,}</small>"
    stretches = "".join(map(_stretch, sentence.stretches))
    return f'<div class="ev-sentence"><div class="ev-stretch ev-side">{sides}</div>{stretches}</div>'


def _stretch(stretch: Stretch) -> str:
    rows = "".join(f"<div>{''.join(map(_token, tokens))}</div>" for tokens in (stretch.gold, stretch.model))
    found = " ev-found" if stretch.found else ""
    remark = _REMARKS.get(stretch.cause, stretch.remark)
    return f'<div class="ev-stretch ev-{stretch.cause}{found}">{rows}<small>{remark}</small></div>'


def _token(token: tuple[str, str]) -> str:
    word, tag = token
    return f"<span>{escape(word)}<small>{escape(tag) or '–'}</small></span>"
