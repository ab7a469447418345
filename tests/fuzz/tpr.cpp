#include "io/tpr.h"

#include "forces/pull/expression.h"
#include "fuzz.h"
#include "input/support.h"
#include "model/list_plan.h"
#include "model/model.h"
#include "physics/box.h"

/// As far as the tables, since a file can be well formed and still absurd.
void mdmini::parse(std::string_view bytes) {
    RunInput input = parseTpr(bytes, "fuzzed.tpr");
    requireSupported(input, "fuzzed.tpr");
    const Model model(std::move(input));
    const Parameters& p = model.input.parameters;
    const DMat3& box = model.input.box;
    if (p.isDynamics() && p.bufferTolerance > 0)
        ListPlanner(model, {1, 1, 0}, 10).plan({300, model.startDensity, volume(box), longestListRadius(box), false});
    for (const std::string& text : p.pull.value_or(Pull{}).expressions)
        if (!text.empty()) compileExpression(text, 2);
}
