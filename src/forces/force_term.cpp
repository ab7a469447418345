#include "forces/force_term.h"

#include "forces/disre/disre.h"
#include "forces/field/field.h"
#include "forces/pull/pull.h"
#include "forces/slab/slab.h"
#include "forces/walls/walls.h"

namespace mdmini {

std::vector<MakeForceTerm> builtInForceTerms() {
    return {makeDistanceRestraints, makeSlabCorrection, makeWalls, makeElectricField, makePull};
}

ForceTerms::ForceTerms(const Model& model, const std::vector<MakeForceTerm>& makers) : registry(model.input) {
    for (const MakeForceTerm& make : makers)
        if (std::unique_ptr<ForceTerm> term = make(model, registry)) terms.push_back(std::move(term));
}

} // namespace mdmini
