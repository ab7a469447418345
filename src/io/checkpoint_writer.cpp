// Writes checkpoints that both mdmini and GROMACS read.
#include "io/checkpoint.h"
#include "io/checkpoint_layout.h"
#include "io/log.h"
#include "io/xdr.h"
#include "physics/box.h"

namespace mdmini {
namespace {

using cpt::bit;

/// This is the oldest version that has all of the entries, so that every GROMACS from 2019 on reads it.
constexpr int writtenVersion = 20;

/// Returns the bits of the state's entries. mdrun insists on exactly these.
unsigned stateEntries(const RunInput& input) {
    using namespace cpt::state;
    const Parameters& p = input.parameters;
    unsigned entries = bit(cpt::state::Box) | bit(X) | bit(V);
    if (p.pull && p.pull->followsPreviousCentre) entries |= bit(PullCentres);
    if (p.disre.tau > 0 && input.topology.uses(Function::DistanceRestraint))
        entries |= bit(RestraintAge) | bit(RestraintAverages);
    if (p.freeEnergy) entries |= bit(LambdaVector) | bit(LambdaState);
    if (p.hasThermostat())
        entries |= p.tcoupl == mdp::Tcoupl::NoseHoover ? bit(FrictionIntegral) | bit(Friction) : bit(RemovedEnergy);
    if (!p.hasBarostat()) return entries;
    if (p.pcouplType <= mdp::PcouplType::SemiIsotropic && p.deform.x.x == 0) entries |= bit(RelativeBox);
    return entries | (p.pcoupl == mdp::Pcoupl::ParrinelloRahman ? bit(BoxVelocity) | bit(Pressure) : bit(BarostatWork));
}

unsigned kineticEntries(const State& state) { return state.hasKinetic ? bit(cpt::kinetic::VelocityScale + 1) - 1 : 0; }

unsigned energyEntries(const EnergyHistory& history) {
    using namespace cpt::energy;
    unsigned entries = bit(TermCount) | bit(Steps) | bit(RunSteps);
    if (history.sinceFrame.samples > 0) entries |= bit(SquaredDeviations) | bit(Total) | bit(Samples);
    if (history.wholeRun.samples > 0) entries |= bit(RunTotal) | bit(RunSamples);
    if (!history.dhdl.columns.empty()) entries |= dhdlEntries;
    return entries;
}

/// Returns the proportions of the box that a barostat keeps.
DMat3 relativeBox(const DMat3& box, const Parameters& p) {
    DMat3 shape = (1 / box.x.x) * reduceTilt(box);
    shape.x.x = 0;
    if (p.pcouplType == mdp::PcouplType::SemiIsotropic) shape.z.z = 0;
    return shape;
}

std::vector<double> elementsOf(const DMat3& m) {
    return {m.x.x, m.x.y, m.x.z, m.y.x, m.y.y, m.y.z, m.z.x, m.z.y, m.z.z};
}

/// A CheckpointWriter encodes the sections of a checkpoint, in the order in which they are called for.
/// Coupling variables are stored as they are kept, in double precision, which every GROMACS reads.
class CheckpointWriter : public XdrWriter {
public:
    explicit CheckpointWriter(const RunInput& input)
        : input_(input), parameters_(input.parameters), entries_(stateEntries(input)) {}

    void header(const Checkpoint& checkpoint, std::string_view programName) {
        constexpr std::size_t longestText = 1000;
        std::string settings;
        for (const auto& [name, value] : checkpoint.settings)
            if (const std::string line = fmt::format("{}={}\n", name, value);
                settings.size() + line.size() < longestText)
                settings += line;
        const State& s = checkpoint.state;
        put(std::string_view(settings), s.velocitiesLag ? std::string_view() : cpt::caughtUp, programName,
            std::string_view(dateAndTime()));
        put(writtenVersion, 0, std::string_view());
        put(input_.topology.atomCount, static_cast<int>(s.baths.size()), parameters_.noseHooverChainLength, 0, 0,
            static_cast<int>(checkpoint.integrator), checkpoint.part, s.step, checkpoint.time);
        put(1, 1, 1, 1, 0); // ranks and their grid, which no reader needs
        put(entries_, kineticEntries(s), energyEntries(checkpoint.energies), 0, 0, 0, 0, 0);
    }

    void state(const State& s) {
        using namespace cpt::state;
        const auto entry = [&](Entry which, const auto& values) {
            if ((entries_ & bit(which)) != 0) array(values);
        };
        const auto ofTerm = [&](Entry which, const char* name) {
            if ((entries_ & bit(which)) != 0) array(s.terms.at(name));
        };
        const auto ofChains = [&](Chain BathState::*chain) {
            std::vector<double> values;
            for (const BathState& bath : s.baths)
                for (int j = 0; j < std::max(parameters_.noseHooverChainLength, 1); ++j)
                    values.push_back(j < longestChain ? (bath.*chain).at(j) : 0);
            return values;
        };
        std::vector<double> removedEnergies(s.baths.size());
        std::ranges::transform(s.baths, removedEnergies.begin(), &BathState::removedEnergy);
        const Lambdas lambdas = parameters_.lambdasAt(s.step);
        entry(LambdaVector, std::vector(lambdas.values.begin(), lambdas.values.end()));
        entry(cpt::state::Box, elementsOf(s.box));
        entry(RelativeBox, elementsOf(relativeBox(s.box, parameters_)));
        entry(BoxVelocity, elementsOf(s.boxVelocity));
        entry(Pressure, elementsOf(s.pressure));
        entry(FrictionIntegral, ofChains(&BathState::frictionIntegral));
        entry(RemovedEnergy, removedEnergies);
        entry(X, s.x);
        entry(V, s.v);
        ofTerm(RestraintAge, restraintAgeName);
        ofTerm(RestraintAverages, restraintAveragesName);
        entry(Friction, ofChains(&BathState::friction));
        if (const std::optional<FreeEnergy>& fe = parameters_.freeEnergy)
            put(1, static_cast<int>(cpt::Type::Integer), fe->state);
        entry(BarostatWork, std::vector{s.barostatWork});
        ofTerm(PullCentres, pullCentresName);
        if (s.hasKinetic) kinetic(s.baths, kineticSlope(s));
    }

    void energies(const EnergyHistory& history) {
        put(1, static_cast<int>(cpt::Type::Integer), history.termCount);
        if (history.sinceFrame.samples > 0) {
            array(history.sinceFrame.squaredDeviations);
            array(history.sinceFrame.total);
            put(history.sinceFrame.samples);
        }
        if (history.wholeRun.samples > 0) {
            array(history.wholeRun.total);
            put(history.wholeRun.samples);
        }
        put(history.stepsSinceFrame, history.steps);
        if (history.dhdl.columns.empty()) return;
        put(static_cast<int>(history.dhdl.columns.size()));
        for (const std::vector<float>& column : history.dhdl.columns)
            array(std::vector<double>(column.begin(), column.end()));
        array(std::vector{history.dhdl.startTime});
        array(std::vector{parameters_.freeEnergy.value().initLambda});
    }

    void files(const std::vector<FileMark>& marks) {
        put(static_cast<int>(marks.size()));
        for (const FileMark& mark : marks) file(mark);
    }

    void termFiles(const std::map<std::string, FileMark>& marks) {
        put(static_cast<int>(marks.size()));
        for (const auto& [role, mark] : marks) {
            put(std::string_view(role));
            file(mark);
        }
    }

    void termState(const State& s) {
        put(static_cast<int>(s.terms.size()));
        for (const auto& [name, values] : s.terms) {
            put(std::string_view(name));
            array(values);
        }
    }

    void anchor(const State& s) {
        put(s.step, s.velocitiesLag ? 1 : 0, entries_, kineticEntries(s));
        state(s);
        put(cpt::endMagic);
    }

private:
    void file(const FileMark& mark) {
        put(std::string_view(mark.name), mark.size, mark.checked);
        for (const int byte : mark.md5) put(byte);
    }

    void array(const std::vector<double>& values) {
        put(static_cast<int>(values.size()), static_cast<int>(cpt::Type::Double));
        for (const double value : values) put(value);
    }
    void array(const std::vector<Vec3>& vectors) {
        put(static_cast<int>(3 * vectors.size()), static_cast<int>(cpt::Type::Float), vectors);
    }

    /// Returns dK/dlambda, which only GROMACS reads.
    double kineticSlope(const State& s) const {
        double slope = 0;
        if (parameters_.freeEnergy)
            input_.topology.forEachMolecule([&](const MoleculeType& molecule, int index) {
                for (const Atom& atom : molecule.atoms)
                    slope += (atom.stateB.value_or(atom).mass - atom.mass) * norm2(s.v[index++]) / 2;
            });
        return slope;
    }

    void kinetic(const std::vector<BathState>& baths, double slope) {
        const auto count = static_cast<int>(baths.size());
        std::vector<double> tensors;
        for (const BathState& bath : baths) std::ranges::copy(elementsOf(bath.kinetic), std::back_inserter(tensors));
        put(1, static_cast<int>(cpt::Type::Integer), count);
        for (int entry = cpt::kinetic::HalfStep; entry <= cpt::kinetic::VelocityScale; ++entry) {
            if (entry >= cpt::kinetic::FullScale) array(std::vector(baths.size(), 1.0));
            else if (entry == cpt::kinetic::LambdaSlope || entry == cpt::kinetic::CosineMomentum)
                array(std::vector{entry == cpt::kinetic::LambdaSlope ? slope : 0});
            else {
                put(count);
                array(tensors);
            }
        }
    }

    const RunInput& input_;
    const Parameters& parameters_;
    unsigned entries_;
};

} // namespace

std::string encodeCheckpoint(const Checkpoint& checkpoint, const RunInput& input, std::string_view programName) {
    CheckpointWriter body(input);
    body.header(checkpoint, programName);
    body.state(checkpoint.state);
    body.energies(checkpoint.energies);
    body.files(checkpoint.files);
    body.put(cpt::endMagic); // GROMACS reads no further.
    const bool hasTerms = !checkpoint.state.terms.empty() || !checkpoint.termFiles.empty();
    if (hasTerms) {
        body.termFiles(checkpoint.termFiles);
        body.termState(checkpoint.state);
    }
    if (checkpoint.anchor) body.anchor(*checkpoint.anchor);
    if (checkpoint.anchor && hasTerms) body.termState(*checkpoint.anchor);
    std::string bytes = body.take();

    XdrWriter start;
    start.put(cpt::startMagic, programName,
              std::string_view(cpt::sealFor(hasTerms ? cpt::termsVersion : cpt::plainVersion, bytes)));
    return bytes.insert(0, start.take());
}

} // namespace mdmini
