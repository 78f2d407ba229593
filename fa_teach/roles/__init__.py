"""Give every row and column of a table its role, so that only the items are analysed.

Start with `items`, which lists the steps, and `rules`, which tells items from background questions.

    request                     what the user said
    variables, records, rows    text, ids and summary rows are set aside
    unusable, totals            so are columns that cannot be items
    questions                   the facts that the rules weigh: `headings`, `scales`, `correlations`
    missing                     codes and slips among the answers
    messages, selection         what the user is asked, and the result
"""

from fa_teach.files.names import as_texts, choose_columns, spell_out
from fa_teach.roles.items import assign_roles
from fa_teach.roles.request import Request
from fa_teach.roles.selection import LeftOut, Reason, Selection
from fa_teach.roles.table import read_table

__all__ = [
    "LeftOut",
    "Reason",
    "Request",
    "Selection",
    "as_texts",
    "assign_roles",
    "choose_columns",
    "read_table",
    "spell_out",
]
