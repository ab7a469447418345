#include "io/tpr.h"

#include "fuzz.h"
#include "input/support.h"
#include "model/list_plan.h"
#include "model/model.h"

/// As far as the tables, since a file can be well formed and still absurd.
void mdmini::parse(std::string_view bytes) {
    RunInput input = parseTpr(bytes, "fuzzed.tpr");
    requireSupported(input, "fuzzed.tpr");
    const Model model(std::move(input));
    if (model.input.parameters.isDynamics()) planLists(model.input, model.atoms, model.sites, {1, 1, 0}, 10);
}
