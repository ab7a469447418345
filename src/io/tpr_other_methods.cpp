#include "io/tpr_other_methods.h"

#include <fmt/format.h>

namespace mdmini::tpr {
namespace {

/// Notes the method if `isOn`, and returns that.
bool note(Names& active, bool isOn, std::string_view name) {
    if (isOn && std::ranges::find(active, name) == active.end()) active.emplace_back(name);
    return isOn;
}

void skipIntegerList(XdrReader& in) { in.skip("i", in.integer()); }

void skipAwh(XdrReader& in, int version) {
    const int biases = in.count();
    in.skip("iliiib");
    for (int b = 0; b < biases; ++b) {
        in.skip(version >= 130 ? "iddidi" : "iddii");
        in.skip(version >= 132 ? "bdd" : "d");
        const int dimensions = in.count();
        in.skip(version >= 138 ? "ibd" : "ib");
        in.skip("iiddddddd", dimensions);
    }
}

void skipRotation(XdrReader& in) {
    const int groups = in.count();
    in.skip("ii");
    for (int g = 0; g < groups; ++g) {
        in.skip("ii");
        in.skip("irrr", in.integer());
        in.skip("rrrrrrrrrrriir");
    }
}

void skipSwap(XdrReader& in, int version) {
    if (version < 105) {
        std::int64_t atoms = in.count();
        atoms += in.count();
        for (int split = 0; split < 2; ++split) {
            atoms += in.count();
            in.skip("i");
        }
        in.skip("iirrrrrrr");
        in.skip("i", atoms + 4);
        if (version == 104) in.skip("rr");
        return;
    }
    for (int groups = in.count(); groups > 0; --groups) {
        in.text();
        skipIntegerList(in);
        in.skip("ii");
    }
    in.skip("bbiirrrrrrrrr");
}

/// A reader of the key-value tree in which each GROMACS module keeps its options.
// NOLINTBEGIN(misc-no-recursion): `enter` bounds the depth
class ModuleTree {
public:
    ModuleTree(XdrReader& in, Names& active) : in_(in), active_(active) {}

    void readMembers() {
        for (int members = in_.count(); members > 0; --members) {
            enter(in_.text());
            readValue();
            path_.pop_back();
        }
    }

    Numbers numbers;

private:
    void enter(std::string name) {
        constexpr std::size_t deepest = 32;
        if (path_.size() > deepest) in_.fail("its module options are nested without end");
        path_.push_back(std::move(name));
    }

    /// Returns the key that is `up` levels above the current one, or an empty one beyond the root.
    std::string_view key(std::size_t up) const {
        return up < path_.size() ? path_[path_.size() - 1 - up] : std::string_view();
    }

    void readValue() {
        const int tag = in_.byte();
        switch (tag) {
        case 'O': return readMembers();
        case 'A': return readArray();
        case 's':
            note(active_, in_.text() != "inactive" && key(0) == "backend", fmt::format("{}-backend", key(1)));
            return;
        case 'b': note(active_, in_.boolean() && key(0) == "active", fmt::format("{}-active", key(1))); return;
        case 'f': return noteNumber(in_.get<float>());
        case 'd': return noteNumber(in_.get<double>());
        case 'i': return noteNumber(in_.integer());
        case 'l': return in_.skip("l");
        case 'c':
        case 'u': return in_.skip("b");
        default: in_.fail("its module options hold a value of unknown type");
        }
    }

    void readArray() {
        enter("");
        for (int items = in_.count(); items > 0; --items) readValue();
        path_.pop_back();
    }

    void noteNumber(double value) {
        if (key(1) == "output-control") numbers[std::string(key(0))] = value;
        if (key(2) == "electric-field") numbers[fmt::format("electric-field-{} {}", key(1), key(0))] = value;
    }

    XdrReader& in_;
    Names& active_;
    std::vector<std::string> path_;
};
// NOLINTEND(misc-no-recursion)

} // namespace

void skipMovingStates(XdrReader& in, int version, int lambdas, Names& active) {
    if (note(active, in.boolean(), "simulated-tempering")) {
        in.skip("irr");
        in.skip("r", lambdas);
    }
    if (note(active, in.boolean(), "free-energy = expanded")) {
        in.skip("r", lambdas);
        if (lambdas > 0 && version < 136) in.skip("b");
        in.skip("iiiiiiirbiiirrrbiiiirr");
        if (version >= 136) in.skip("rr", lambdas);
    }
}

void skipOldPull(XdrReader& in) {
    const int groups = in.count(), coordinates = in.count();
    in.skip("iiiirrrbii");
    for (int g = 0; g < groups; ++g) {
        skipIntegerList(in);
        in.skip("r", in.integer());
        in.skip("i");
    }
    in.skip("iirrrrrrrrrr", coordinates);
}

void skipAdress(XdrReader& in, int version, Names& active) {
    if (version < 106 && note(active, in.boolean(), "adress")) {
        in.skip("irrriirrr");
        const std::int64_t first = in.count();
        in.skip("r");
        const int second = in.count();
        in.skip("i", 1 + first + second);
    }
}

void skipSteering(XdrReader& in, int version, Names& active) {
    if (version >= 112 && note(active, in.boolean(), "awh")) skipAwh(in, version);
    if (note(active, in.boolean(), "rotation")) skipRotation(in);
    if (in.boolean()) skipIntegerList(in); // IMD-group does nothing without mdrun's -imd flags
}

Numbers skipTail(XdrReader& in, int version, Names& active) {
    for (const char axis : std::string_view(version < 111 ? "xyz" : "")) {
        const int terms = in.count(), timeTerms = in.count();
        for (const double amplitude : in.reals(terms))
            note(active, amplitude != 0,
                 fmt::format("E-{} (the form of electric-field-{} before GROMACS 2018)", axis, axis));
        in.skip("r", terms + 2 * std::int64_t{timeTerms});
    }
    if (note(active, in.integer() != 0, "swapcoords")) skipSwap(in, version);
    const bool qmmm = note(active, in.boolean(), "qmmm");
    in.skip("ir");
    const int quantumGroups = in.integer();
    if (qmmm) in.skip("iiiibiirriii", quantumGroups);
    ModuleTree options(in, active);
    if (version >= 111) options.readMembers();
    Names ignored;
    if (version >= 117) ModuleTree(in, ignored).readMembers(); // what active modules prepared for themselves
    return options.numbers;
}

} // namespace mdmini::tpr
