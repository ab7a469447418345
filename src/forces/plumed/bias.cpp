#include "forces/plumed/bias.h"

#include <numeric>
#include <set>
#include <sstream>
#include <utility>

#include "base/constants.h"
#include "base/error.h"
#include "io/text_reader.h"

namespace mdmini::plumed {
namespace {

/// Each kernel believes that it is alone, so it would ignore these words without a message.
// NOLINTNEXTLINE(misc-no-recursion): each file is entered once
void requireNoReplicas(const Path& path, const Path& directory, std::set<Path>& seen) {
    if (!std::filesystem::exists(path) || !seen.insert(std::filesystem::canonical(path)).second) return;
    const InputFile file(path);
    std::string_view text = file.bytes();
    for (TextReader reader(text, path.native(), ".dat"); !text.empty();) {
        const std::string_view whole = reader.nextLine();
        const std::string line(whole.substr(0, whole.find('#')));
        for (const char* word : {"@replicas:", "WALKERS_MPI", " ENSEMBLE "})
            if ((' ' + line).find(word) != std::string::npos)
                throw Error(
                    "{} has {}, but with -multidir each simulation has a PLUMED of its own. Give each directory its "
                    "own input; walkers can share their hills through WALKERS_DIR.",
                    path.string(), trimmed(word));
        std::istringstream words(line);
        bool includes = false;
        for (std::string word; words >> word; includes = includes || word == "INCLUDE")
            if (includes && word.starts_with("FILE="))
                requireNoReplicas(directory / word.substr(word.find('=') + 1), directory, seen);
    }
}

} // namespace

Bias::Bias(const Model& model, const PlumedJob& job)
    : positions(model.atoms.size()), forces(model.atoms.size()), parameters_(model.input.parameters), job_(job),
      masses_(model.atoms.mass.begin(), model.atoms.mass.end()),
      charges_(model.atoms.charge.begin(), model.atoms.charge.end()), kernel_(job.directory) {
    for (const PerturbedAtom& atom : model.atoms.perturbed) charges_[atom.atom] = atom.charge[0];
    const InputFile readable(job.input);
    if (std::set<Path> seen; job.hasOtherMembers) requireNoReplicas(job.input, job.directory, seen);
}

/// PLUMED's own units are ours.
void Bias::start() {
    kernel_.set("setRealPrecision", int{sizeof(double)});
    kernel_.send("setMDEngine", "mdmini");
    kernel_.set("setNatoms", static_cast<int>(positions.size()));
    kernel_.set("setTimestep", parameters_.dt);
    if (const std::optional<double> kelvin = parameters_.constantTemperature(); kelvin > 0.0)
        kernel_.set("setKbT", boltzmann * *kelvin);
    kernel_.set("setRestart", job_.isRestart ? 1 : 0);
    kernel_.send("setPlumedDat", job_.input.c_str());
    kernel_.run("setLogFile", "PLUMED.OUT");
    kernel_.run("init");
}

void Bias::ask(std::int64_t step) {
    if (!std::exchange(hasStarted_, true)) start();
    kernel_.set("setStepLong", static_cast<long>(step));
    kernel_.run("prepareDependencies");
    needsEnergy = kernel_.get<int>("isEnergyNeeded") != 0;
    if (needsEnergy) {
        if (parameters_.mtsFactor > 1)
            throw Error("PLUMED's ENERGY needs all forces on every step. Set mts = no, and rerun gmx grompp.");
        atoms.resize(positions.size());
        return std::iota(atoms.begin(), atoms.end(), 0);
    }
    const int count = kernel_.get<int>("createFullList");
    const int* list = kernel_.get<const int*>("getFullList");
    atoms.assign(list, list + count);
    kernel_.send("clearFullList");
}

void Bias::apply(const DMat3& box, double energy, DMat3& virial) {
    virial = 2.0 * virial; // PLUMED's has no factor of one half.
    kernel_.send("setPositions", positions.data());
    kernel_.send("setMasses", masses_.data());
    kernel_.send("setCharges", charges_.data());
    kernel_.send("setBox", &box);
    kernel_.send("setForces", forces.data());
    kernel_.send("setVirial", &virial);
    kernel_.send("setStopFlag", &stop_);
    kernel_.set("doCheckPoint", owesCheckpoint_ ? 1 : 0);
    if (!atoms.empty()) owesCheckpoint_ = false; // PLUMED flushes its files only on a step that it works on.
    kernel_.send("shareData");
    if (needsEnergy) kernel_.set("setEnergy", energy);
    kernel_.run("performCalc");
    virial = 0.5 * virial;
}

} // namespace mdmini::plumed
