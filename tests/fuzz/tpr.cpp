#include "io/tpr.h"

#include "fuzz.h"
#include "system/list_plan.h"
#include "system/model.h"
#include "system/support.h"

/// As far as the tables, since a file can be well formed and still absurd.
void mdmini::parse(std::string_view bytes) {
    RunInput input = parseTpr(bytes, "fuzzed.tpr");
    requireSupported(input, "fuzzed.tpr");
    const Model model(std::move(input));
    if (model.input.parameters.isDynamics()) planLists(model.input, model.atoms, model.sites, {1, 1, 0}, 10);
}
