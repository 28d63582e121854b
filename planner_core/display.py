"""Showing a thing in a notebook. It is the one place from which a lower part reaches up, and only when called."""


class Displayed:
    def _repr_html_(self) -> str:
        from planner_core.render.notebook import display

        return display(self)
