#include "input/option_names.h"

namespace mdmini::mdp {
namespace {

/// Returns the name of `value`. The `names` are in the numbering of a .tpr.
template <class Enum> std::string pick(Enum value, std::initializer_list<const char*> names) {
    const auto index = static_cast<std::size_t>(value);
    return index < names.size() ? names.begin()[index] : "number " + std::to_string(static_cast<int>(value));
}

} // namespace

std::string nameOf(Pbc value) { return pick(value, {"xyz", "no", "xy", "screw"}); }
std::string nameOf(Integrator value) {
    return pick(
        value, {"md", "steep", "cg", "bd", "sd2", "nm", "l-bfgs", "tpi", "tpic", "sd", "md-vv", "md-vv-avek", "mimic"});
}
std::string nameOf(CutoffScheme value) { return pick(value, {"Verlet", "Group"}); }
std::string nameOf(CommMode value) {
    return pick(value, {"Linear", "Angular", "None", "Linear-acceleration-correction"});
}
std::string nameOf(CoulombType value) {
    return pick(value, {"Cut-off", "Reaction-Field", "Generalized-Reaction-Field", "PME", "Ewald", "P3M-AD", "Poisson",
                        "Switch", "Shift", "User", "Generalized-Born", "Reaction-Field-nec", "Encad-shift", "PME-User",
                        "PME-Switch", "PME-User-Switch", "Reaction-Field-zero", "FMM"});
}
std::string nameOf(VdwType value) { return pick(value, {"Cut-off", "Switch", "Shift", "User", "Encad-shift", "PME"}); }
std::string nameOf(Modifier value) {
    return pick(value, {"Potential-shift-Verlet", "Potential-shift", "None", "Potential-switch", "Exact-cutoff",
                        "Force-switch"});
}
std::string nameOf(DispCorr value) { return pick(value, {"No", "EnerPres", "Ener", "AllEnerPres", "AllEner"}); }
std::string nameOf(Tcoupl value) {
    return pick(value, {"No", "Berendsen", "Nose-Hoover", "yes", "Andersen", "Andersen-massive", "V-rescale"});
}
std::string nameOf(Pcoupl value) {
    return pick(value, {"No", "Berendsen", "Parrinello-Rahman", "Isotropic", "MTTK", "C-rescale"});
}
std::string nameOf(PcouplType value) {
    return pick(value, {"Isotropic", "Semiisotropic", "Anisotropic", "Surface-Tension"});
}
std::string nameOf(RefcoordScaling value) { return pick(value, {"No", "All", "COM"}); }
std::string nameOf(Annealing value) { return pick(value, {"No", "Single", "Periodic"}); }
std::string nameOf(WallType value) { return pick(value, {"9-3", "10-4", "table", "12-6"}); }

} // namespace mdmini::mdp
