"""Names that `analysis` still imports from here."""

from evalcore.stats.ballots import Ballots, Voters, tally
from evalcore.stats.rows import pairs_within_rows, rows_of, scale_rows

__all__ = ["Ballots", "Voters", "pairs_within_rows", "rows_of", "scale_rows", "tally"]
