// Reads the topology section of a .tpr. Every index is checked here, so that nothing later need doubt one.
#include <fmt/format.h>

#include "base/constants.h"
#include "io/tpr.h"

namespace mdmini {
namespace {

/// A reader of one topology. Its calls must follow the order of the fields in the file.
class TopologyReader {
public:
    TopologyReader(XdrReader& in, int version) : in_(in), version_(version) {
        for (int id = 0; id < functionCount; ++id)
            if (info(static_cast<Function>(id)).sinceVersion <= version)
                functions_.push_back(static_cast<Function>(id));
    }

    Topology read() && {
        for (int n = in_.count(); n > 0; --n) symbols_.push_back(in_.text());
        top_.name = symbol();
        readForceField();
        for (int n = in_.count(); n > 0; --n) top_.moleculeTypes.push_back(readMoleculeType());
        readBlocks();
        if (version_ >= 103 && in_.boolean()) top_.intermolecular = readLists(top_.atomCount);
        if (version_ < 128) in_.skip(version_ < 113 ? "rrrirr" : "i", in_.count()); // per atom type
        readCorrectionMaps();
        readGroups();
        if (version_ >= 120) top_.hasQuantumRegion = !in_.integers(in_.get<std::int64_t>()).empty();
        return std::move(top_);
    }

private:
    const std::string& symbol() { return symbols_[in_.index(symbols_.size(), "name")]; }

    /// Returns the layout that a function's parameters have in this version of the format.
    std::string_view storedLayout(Function function) const {
        using enum Function;
        const std::string_view layout = info(function).layout;
        if (version_ < 134 &&
            (function == RestrictedAngle || function == RestrictedDihedral || function == BendingTorsion))
            return layout.substr(0, layout.size() / 2); // no B state yet
        if (version_ >= 113 && function >= Gb12 && function <= Gb14) return "";
        if (version_ < 127 && function == Thole) return "rrrr";
        return layout;
    }

    void readForceField() {
        top_.atomTypeCount = in_.count();
        const std::vector<int> functionOfSet = in_.integers(in_.integer());
        if (square<std::size_t>(top_.atomTypeCount) > functionOfSet.size())
            in_.fail("its table of atom-type pairs is incomplete");
        top_.repulsionPower = in_.get<double>();
        top_.fudgeQq = in_.real();
        top_.sets.reserve(functionOfSet.size());
        for (const int stored : functionOfSet) {
            ParameterSet set{functions_[in_.checkedIndex(stored, functions_.size(), "function type")]};
            const std::string_view layout = storedLayout(set.function);
            for (std::size_t k = 0; k < layout.size(); ++k)
                set.values.at(k) =
                    layout[k] == 'i' ? in_.integer() : in_.real() * (layout[k] == 'd' ? radiansPerDegree : 1);
            if (const int count = info(set.function).perturbable; std::ssize(layout) == count) // It has no state B.
                std::copy_n(set.values.begin(), count, set.values.begin() + count);
            top_.sets.push_back(set);
        }
    }

    InteractionLists readLists(std::size_t atomCount) {
        InteractionLists lists;
        for (const Function function : functions_) {
            std::vector<int>& list = lists.at(static_cast<int>(function)) = in_.integers(in_.integer());
            const std::size_t width = info(function).atoms + 1;
            if (list.size() % width != 0 || (width == 1 && !list.empty()))
                in_.fail("an interaction list has the wrong length");
            for (std::size_t at = 0; at < list.size(); ++at) {
                if (at % width > 0) {
                    in_.checkedIndex(list[at], atomCount, "atom");
                    continue;
                }
                if (function == Function::Connection)
                    continue; // it has no parameters, and modules leave any number here
                const Function ofSet =
                    top_.sets[in_.checkedIndex(list[at], top_.sets.size(), "parameter set")].function;
                if (function == Function::Cmap && ofSet != function) in_.fail("a CMAP term has no map");
            }
        }
        return lists;
    }

    Atom readAtom(int residueCount) {
        Atom atom;
        AtomState stateB;
        const std::array<AtomState*, 2> states{&atom, &stateB};
        for (AtomState* state : states) {
            state->mass = in_.real();
            state->charge = in_.real();
        }
        for (AtomState* state : states)
            state->type = in_.checkedIndex(in_.shortInteger(), top_.atomTypeCount, "atom type");
        if (stateB != *states[0]) atom.stateB = stateB;
        atom.particle = static_cast<ParticleType>(in_.integer());
        atom.residue = in_.index(residueCount, "residue");
        atom.atomicNumber = in_.integer();
        return atom;
    }

    MoleculeType readMoleculeType() {
        MoleculeType molecule;
        molecule.name = symbol();
        const int atomCount = in_.count(), residueCount = in_.count();
        for (int a = 0; a < atomCount; ++a) molecule.atoms.push_back(readAtom(residueCount));
        for (Atom& atom : molecule.atoms) atom.name = symbol();
        in_.skip("ii", atomCount); // type names
        for (int r = 0; r < residueCount; ++r) {
            molecule.residues.push_back({symbol(), in_.integer()});
            in_.byte(); // insertion code
        }
        molecule.lists = readLists(atomCount);
        in_.skip("i", in_.count() + std::int64_t{1}); // charge groups

        const int listCount = in_.count(), exclusionCount = in_.count();
        molecule.exclusionStart = in_.integers(listCount + std::int64_t{1});
        molecule.exclusions = in_.integers(exclusionCount);
        const std::vector<int>& start = molecule.exclusionStart;
        if (listCount != atomCount || start.front() != 0 || start.back() != exclusionCount ||
            !std::ranges::is_sorted(start))
            in_.fail("a molecule's exclusion lists do not match its atoms");
        for (const int atom : molecule.exclusions) in_.checkedIndex(atom, atomCount, "atom");
        return molecule;
    }

    void readBlocks() {
        std::int64_t atomCount = 0;
        for (int n = in_.count(); n > 0; --n) {
            MoleculeBlock block;
            block.type = in_.index(top_.moleculeTypes.size(), "molecule type");
            block.count = in_.count();
            in_.skip("i"); // atoms per molecule
            const int blockAtoms = in_.checkedCount(block.count * std::ssize(top_.moleculeTypes[block.type].atoms));
            for (std::vector<DVec3>& positions : block.restraintPositions) {
                for (int k = in_.count(); k > 0; --k) positions.push_back(in_.vector());
                // gmx convert-tpr -n leaves the positions of the whole system behind, so they are dropped. Any
                // restraint that needs one is refused later.
                if (std::ssize(positions) != blockAtoms) positions.clear();
            }
            atomCount += blockAtoms;
            top_.blocks.push_back(std::move(block));
        }
        top_.atomCount = in_.count();
        if (top_.atomCount != atomCount) in_.fail("its molecules do not add up to its number of atoms");
    }

    void readCorrectionMaps() {
        const int mapCount = in_.count();
        top_.cmapSide = in_.integer();
        if (mapCount > 0 && (top_.cmapSide < 2 || top_.cmapSide > 3600))
            in_.fail("its CMAP grid has an impossible size");
        for (int n = 0; n < mapCount; ++n) top_.cmaps.push_back(in_.reals(4 * square<std::int64_t>(top_.cmapSide)));
        for (const ParameterSet& set : top_.sets)
            if (set.function == Function::Cmap)
                in_.checkedIndex(static_cast<int>(set.values[0]), mapCount, "CMAP grid");
    }

    /// gmx convert-tpr -n cuts down the atoms, but leaves the groups as they were. mdrun takes their first entries.
    void fitToAtoms(std::vector<std::uint8_t>& ofAtom) {
        if (std::ssize(ofAtom) < top_.atomCount) in_.fail("a group does not cover its atoms");
        top_.hasGroupsOfLargerSystem = top_.hasGroupsOfLargerSystem || std::ssize(ofAtom) > top_.atomCount;
        ofAtom.resize(top_.atomCount);
    }

    void readGroups() {
        std::vector<std::vector<int>> nameIndices;
        for (std::size_t kind = 0; kind < top_.groupsByKind.size(); ++kind)
            nameIndices.push_back(in_.integers(in_.integer()));
        std::vector<std::string> names;
        for (int n = in_.count(); n > 0; --n) names.push_back(symbol());
        for (std::size_t kind = 0; kind < nameIndices.size(); ++kind) {
            AtomGroups& groups = top_.groupsByKind.at(kind);
            for (const int name : nameIndices[kind])
                groups.names.push_back(names[in_.checkedIndex(name, names.size(), "group")]);
            groups.ofAtom.resize(in_.count());
            for (std::uint8_t& group : groups.ofAtom) group = static_cast<std::uint8_t>(in_.byte());
            if (!groups.ofAtom.empty()) fitToAtoms(groups.ofAtom);
        }
    }

    XdrReader& in_;
    int version_;
    std::vector<Function> functions_; // in the file's numbering
    std::vector<std::string> symbols_;
    Topology top_;
};

} // namespace

Topology readTprTopology(XdrReader& in, int version) { return TopologyReader(in, version).read(); }

} // namespace mdmini
