import subprocess
import sys

from tests.helpers import ROOT

SCRIPT = """
import sys
from evalcore.cli.commands import command
for name in ("agreement", "gold", "score", "compare"):
    command.main([name, "data/tickets/annotators.csv", "data/tickets/models.csv"], standalone_mode=False)
print(sorted({"altair", "plotly", "sklearn", "streamlit", "scipy.stats"} & set(sys.modules)))
"""


def test_a_command_loads_no_library_that_it_has_no_use_for():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "[]"
