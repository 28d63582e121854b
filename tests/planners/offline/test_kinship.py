"""Among tools that declare no effect, the one that fits the other steps is preferred to its near duplicate."""

import pytest

from planner_core.catalog import Catalog


def tool(id, description, inputs, outputs):
    def fields(names):
        return [{"name": name, "type": "string"} for name in names]

    required = [field | {"required": True} for field in fields(inputs)]
    return {"id": id, "description": description, "inputs": required, "outputs": fields(outputs)}


@pytest.mark.parametrize(("given", "meant"), [("glaze_recipe", "choose_glaze"), ("swatch_card", "pick_glaze")])
def test_the_duplicate_that_feeds_the_next_step_is_chosen(draft, given, meant):
    tools = [
        tool("choose_glaze", "Select a glaze for a pot.", ["colour"], ["glaze_recipe"]),
        tool("pick_glaze", "Select a glaze for a pot.", ["colour"], ["swatch_card"]),
        tool("fire_kiln", "Fire the kiln.", [given], ["firing_log"]),
    ]
    catalog = Catalog.model_validate({"capabilities": tools})
    answer = draft("Select a glaze in the colour blue. Then fire the kiln with it.", catalog=catalog)
    assert [step.capability for step in answer.candidates[0].plan.steps] == [meant, "fire_kiln"]
