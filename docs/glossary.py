"""Write docs/glossary.md from the definitions that the pages' help reads: `python -m docs.glossary`."""

from pathlib import Path

from evalcore.report.common.glossary import TOPICS

PAGE = Path(__file__).with_suffix(".md")
OPENING = """# Glossary

In the dashboard, **Terms** beside a page's answer gives these same definitions for the words on that page.
"""


def markdown() -> str:
    tables = (
        f"## {topic}\n\n| Term | Meaning |\n|---|---|\n"
        + "".join(f"| {term.title} | {term.meaning} |\n" for term in terms.values())
        for topic, terms in TOPICS.items()
    )
    return "\n".join([OPENING, *tables])


if __name__ == "__main__":
    PAGE.write_text(markdown(), "utf-8")
