"""A whole factor analysis in one call, explained in plain words.

`workflow` lists the steps. `source`, `naming`, `background` and `sample` prepare the data,
`exploring` finds the factors or `confirming` and `grouping` test them, and `scales` and `ranking`
put them to use. `halves` and `model_file` lead from the one to the other. `findings` holds the
numbers, `report` writes them up, `result` joins the two, and `saving` stores them.
"""

from fa_teach.analysis.result import Analysis, Confirmation, SplitAnalysis
from fa_teach.analysis.workflow import analyze

__all__ = ["Analysis", "Confirmation", "SplitAnalysis", "analyze"]
