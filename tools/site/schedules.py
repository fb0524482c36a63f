"""The teachers' schedules, from the same files as the kit's."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from teaching.schedules.schedule import FILES, read_schedule
from teaching.schedules.tables import schedule_table

# Shares of the PDF's width, for a table with a column of lectures and for one without.
_WIDTHS = {6: (11, 32, 15, 8, 26, 8), 5: (8, 46, 9, 29, 8)}


class ScheduleTable(SphinxDirective):
    """The schedule whose name is the argument: its paragraph, and then its table."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        path = FILES[self.arguments[0]]
        self.env.note_dependency(str(path))
        schedule = read_schedule(path)
        markdown = schedule_table(schedule, lambda text, _, label: f"{{ref}}`{text} <{label}>`")
        about, table = self.parse_text_to_nodes(f"{schedule.about}\n\n{markdown}")
        assert isinstance(table, nodes.table)
        table["classes"] = ["longtable", "colwidths-given"]  # so that the PDF may divide it
        columns = list(table.findall(nodes.colspec))
        for column, width in zip(columns, _WIDTHS[len(columns)], strict=True):
            column["colwidth"] = width
        return [about, table]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("schedule", ScheduleTable)
    return {"parallel_read_safe": True}
