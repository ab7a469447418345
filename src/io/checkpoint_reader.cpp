// Reads the checkpoints of mdmini and of GROMACS.
#include "io/checkpoint.h"
#include "io/checkpoint_layout.h"
#include "io/xdr.h"

namespace mdmini {
namespace {

using cpt::bit;
using Numbers = std::vector<double>;

/// A CheckpointReader goes through a file once, section by section.
class CheckpointReader {
public:
    CheckpointReader(std::string_view bytes, const std::string& fileName) : in_(bytes, fileName) {}

    Checkpoint read() && {
        readHeader();
        readState(checkpoint_.state, stateEntries_, kineticEntries_);
        readEnergies();
        readFiles();
        if (version_ >= 21) readTree(false);
        if (version_ >= 22) readTree(modular_);
        requireEndMark();
        if (isOwn_) readAdditions();
        return std::move(checkpoint_);
    }

private:
    void require(bool holds, std::string_view problem) const {
        if (!holds) in_.fail(problem);
    }
    void requireEndMark() { require(in_.integer() == cpt::endMagic, "its end mark is not where it should be"); }

    /// Returns the program that wrote the file.
    std::string_view readSeal() {
        if (in_.rest().size() < 4 || in_.integer() != cpt::startMagic)
            throw Error("{} is not a checkpoint. Name the .cpt file that the run wrote.", in_.fileName());
        const std::string_view writer = in_.opaque(), seal = in_.opaque();
        isOwn_ = seal.starts_with(cpt::sealStart);
        require(isOwn_ || !writer.starts_with("mdmini"), "its checksum is missing");
        for (const int version : {cpt::plainVersion, cpt::termsVersion})
            if (seal.starts_with(fmt::format("{}{} ", cpt::sealStart, version))) ownVersion_ = version;
        if (isOwn_ && ownVersion_ == 0)
            throw Error("{} was written by a newer mdmini ({}), or is damaged. Continue with that release.",
                        in_.fileName(), writer);
        require(!isOwn_ || seal == cpt::sealFor(ownVersion_, in_.rest()), "its checksum is wrong");
        return writer;
    }

    void readSettings(std::string_view text) {
        while (isOwn_ && text.find('\n') != std::string_view::npos) {
            const std::string_view line = text.substr(0, text.find('\n'));
            checkpoint_.settings.emplace(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
            text.remove_prefix(line.size() + 1);
        }
    }

    void readHeader() {
        const std::string_view writer = readSeal();
        readSettings(in_.opaque());
        const bool caughtUp = in_.opaque() == cpt::caughtUp;
        in_.opaque(); // the program's path
        in_.opaque(); // the date
        version_ = in_.integer();
        if (version_ < oldestCptVersion || version_ > newestCptVersion)
            throw Error(
                "{} has checkpoint version {} (written by {}), but mdmini reads {} to {} (GROMACS 2019 to 2026). "
                "Start from its state with that release's gmx grompp -t.",
                in_.fileName(), version_, writer, oldestCptVersion, newestCptVersion);
        checkpoint_.doublePrecision = in_.integer() != 0;
        in_.opaque(); // the host
        atomCount_ = in_.checkedCount(in_.integer(), sizeof(Vec3));
        bathCount_ = in_.index(mostTemperatureGroups + 1, "temperature group");
        chainLength_ = std::max(in_.count(), 1);
        in_.skip("ii"); // chains of the barostat, lambda states
        checkpoint_.integrator = static_cast<mdp::Integrator>(in_.integer());
        checkpoint_.part = in_.index(1'000'000'000, "part");
        checkpoint_.state.step = in_.get<std::int64_t>();
        checkpoint_.time = in_.get<double>();
        in_.skip("iiiii"); // ranks
        for (unsigned* entries : {&stateEntries_, &kineticEntries_, &energyEntries_}) *entries = in_.get<unsigned>();
        const std::vector<int> otherSections = in_.integers(5);
        if (std::ranges::count(otherSections, 0) < std::ssize(otherSections) ||
            (energyEntries_ & ~cpt::energy::dhdlEntries) >= bit(cpt::energy::DhdlCount))
            throw Error("{} is from a run with expanded ensembles, averaged pull output or another method that mdmini "
                        "does not have, or is "
                        "damaged. Continue it with gmx mdrun.",
                        in_.fileName());
        modular_ = version_ >= 22 && in_.integer() != 0;
        checkpoint_.state.velocitiesLag =
            isOwn_ ? !caughtUp : modular_ || checkpoint_.integrator != mdp::Integrator::MdVv;
    }

    /// Reads the type of an array's elements, after its length.
    cpt::Type takeType() {
        const auto type = static_cast<cpt::Type>(in_.index(3, "number type"));
        in_.doublePrecision = type == cpt::Type::Double;
        return type;
    }

    Numbers array() {
        const int count = in_.integer();
        if (takeType() != cpt::Type::Integer) return in_.reals(count);
        const std::vector<int> integers = in_.integers(count);
        return {integers.begin(), integers.end()};
    }

    Numbers array(std::int64_t expected) {
        Numbers values = array();
        require(std::ssize(values) == expected, "an array has the wrong length");
        return values;
    }

    std::vector<Vec3> vectors() {
        require(in_.integer() == 3 * std::int64_t{atomCount_} && takeType() != cpt::Type::Integer,
                "an array has the wrong length");
        return in_.vectors(atomCount_);
    }

    static DMat3 matrixAt(const double* n) { return {{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}}; }

    void toChains(State& s, Chain BathState::*chain, const Numbers& values) const {
        require(values.size() == s.baths.size() * chainLength_, "an array has the wrong length");
        for (std::size_t g = 0; g < s.baths.size(); ++g)
            std::copy_n(&values[g * chainLength_], std::min(chainLength_, int{longestChain}),
                        (s.baths[g].*chain).begin());
    }

    static void toRemovedEnergies(State& s, const Numbers& values) {
        for (std::size_t g = 0; g < std::min(values.size(), s.baths.size()); ++g) s.baths[g].removedEnergy = values[g];
    }

    void readState(State& s, unsigned entries, unsigned kineticEntries) {
        using namespace cpt::state;
        constexpr unsigned needed = bit(cpt::state::Box) | bit(X) | bit(V);
        require((entries & needed) == needed, "it lacks the box, positions or velocities");
        s.baths.resize(bathCount_);
        for (int entry = 0; entry < 32; ++entry) {
            if ((entries & bit(entry)) == 0) continue;
            switch (entry) {
            case cpt::state::Box: s.box = matrixAt(array(9).data()); break;
            case BoxVelocity: s.boxVelocity = matrixAt(array(9).data()); break;
            case Pressure: s.pressure = matrixAt(array(9).data()); break;
            case FrictionIntegral: toChains(s, &BathState::frictionIntegral, array()); break;
            case RemovedEnergy: toRemovedEnergies(s, array(bathCount_)); break;
            case X: s.x = vectors(); break;
            case V: s.v = vectors(); break;
            case RestraintAge: s.terms[restraintAgeName] = array(1); break;
            case RestraintAverages: s.terms[restraintAveragesName] = array(); break;
            case Friction: toChains(s, &BathState::friction, array()); break;
            case BarostatWork: s.barostatWork = array(1)[0]; break;
            case PullCentres: // GROMACS has NaN for the groups that need none.
                std::ranges::replace_if(
                    s.terms[pullCentresName] = array(), [](double x) { return std::isnan(x); }, 0);
                break;
            default: array();
            }
        }
        readKinetic(s, kineticEntries);
    }

    void readKinetic(State& s, unsigned entries) {
        using namespace cpt::kinetic;
        for (int entry = 0; entry < 32; ++entry) {
            if ((entries & bit(entry)) == 0) continue;
            if (entry == HalfStep || entry == FullStep || entry == OlderHalfStep)
                in_.skip("i"); // the number of tensors
            const Numbers values = entry == HalfStep ? array(9 * bathCount_) : array();
            for (int g = 0; entry == HalfStep && g < bathCount_; ++g) s.baths[g].kinetic = matrixAt(&values[9 * g]);
        }
        s.hasKinetic = (entries & bit(HalfStep)) != 0;
    }

    void readEnergies() {
        using namespace cpt::energy;
        EnergyHistory& history = checkpoint_.energies;
        const auto has = [&](Entry entry) { return (energyEntries_ & bit(entry)) != 0; };
        const auto sums = [&](Entry entry) { return has(entry) ? array(history.termCount) : Numbers{}; };
        const auto count = [&](Entry entry, bool isBacked = true) {
            const std::int64_t value = has(entry) ? in_.get<std::int64_t>() : 0;
            require(value >= 0 && value < mostSteps && (value == 0 || isBacked), "its energy sums are incomplete");
            return value;
        };
        if (has(TermCount)) {
            in_.skip("ii"); // an array of one integer
            history.termCount = in_.index(1'000'000, "energy term");
        }
        history.sinceFrame.squaredDeviations = sums(SquaredDeviations);
        history.sinceFrame.total = sums(Total);
        history.sinceFrame.samples = count(Samples, has(SquaredDeviations) && has(Total));
        history.wholeRun.total = sums(RunTotal);
        history.wholeRun.samples = count(RunSamples, has(RunTotal));
        history.stepsSinceFrame = count(Steps);
        history.steps = count(RunSteps);
        if ((energyEntries_ & dhdlEntries) == 0) return;
        history.dhdl.columns.resize(in_.checkedCount(in_.integer(), 2 * sizeof(int)));
        for (std::vector<float>& column : history.dhdl.columns)
            for (const double value : array()) column.push_back(static_cast<float>(value));
        history.dhdl.startTime = array(1)[0];
        array(1); // init-lambda
    }

    FileMark readMark() {
        FileMark mark;
        mark.name = in_.opaque();
        mark.size = in_.get<std::int64_t>();
        mark.checked = in_.integer();
        for (std::uint8_t& byte : mark.md5) byte = static_cast<std::uint8_t>(in_.integer());
        require(mark.size >= 0 && mark.checked <= std::min<std::int64_t>(mark.size, FileMark::mostChecked),
                "the size of an output file is impossible");
        return mark;
    }

    void readFiles() {
        constexpr std::size_t leastBytes = 80;
        checkpoint_.files.resize(in_.checkedCount(in_.integer(), leastBytes));
        for (FileMark& mark : checkpoint_.files) mark = readMark();
    }

    /// Reads a count, and that many names with what `readOne` reads after each.
    template <class Value, class Read> void readNamed(std::map<std::string, Value>& to, Read readOne) {
        for (int left = in_.count(); left > 0; --left) {
            const std::string name(in_.opaque());
            to[name] = readOne();
        }
    }

    void readAdditions() {
        const auto readTerms = [&](State& s) {
            if (ownVersion_ == cpt::termsVersion) readNamed(s.terms, [&] { return array(); });
        };
        if (ownVersion_ == cpt::termsVersion) readNamed(checkpoint_.termFiles, [&] { return readMark(); });
        readTerms(checkpoint_.state);
        if (in_.rest().empty()) return;
        readAnchor();
        readTerms(*checkpoint_.anchor);
    }

    void readAnchor() {
        State& anchor = checkpoint_.anchor.emplace();
        anchor.step = in_.get<std::int64_t>();
        anchor.velocitiesLag = in_.boolean();
        const auto entries = in_.get<unsigned>();
        readState(anchor, entries, in_.get<unsigned>());
        requireEndMark();
    }

    /// GROMACS's modular simulator, which runs md-vv, keeps its state in a tree and leaves the entries above stale.
    void readTree(bool holdsState) {
        std::map<std::string, Numbers> found{
            {"box", {}},          {"positions", {}}, {"velocities", {}},   {"thermostat integral", {}},
            {"box velocity", {}}, {"xi", {}},        {"xi velocities", {}}};
        readValue('O', found, nullptr, 0);
        if (!holdsState) return;
        State& s = checkpoint_.state;
        require(found["box"].size() == 9, "its tree has no box");
        s.box = matrixAt(found["box"].data());
        for (const auto& [name, vectors] : {std::pair{"positions", &s.x}, {"velocities", &s.v}}) {
            const Numbers& n = found[name];
            require(n.size() == 3 * vectors->size(), "its tree lacks positions or velocities");
            for (std::size_t a = 0; a < vectors->size(); ++a)
                (*vectors)[a] = DVec3{n[3 * a], n[3 * a + 1], n[3 * a + 2]}.as<float>();
        }
        toRemovedEnergies(s, found["thermostat integral"]);
        if (const Numbers& velocity = found["box velocity"]; velocity.size() == 9)
            s.boxVelocity = matrixAt(velocity.data());
        if (found["xi"].empty()) return;
        toChains(s, &BathState::frictionIntegral, found["xi"]);
        toChains(s, &BathState::friction, found["xi velocities"]);
    }

    /// Adds the real numbers below each key of `found` to its list.
    // NOLINTNEXTLINE(misc-no-recursion)
    void readValue(int tag, std::map<std::string, Numbers>& found, Numbers* list, int depth) {
        require(depth < 20, "its tree is too deep");
        if (tag == 'O' || tag == 'A') {
            for (int left = in_.count(); left > 0; --left) {
                const auto named = tag == 'O' ? found.find(in_.text()) : found.end();
                readValue(in_.byte(), found, named != found.end() ? &named->second : list, depth + 1);
            }
        } else if (tag == 'f' || tag == 'd') {
            const double value = tag == 'f' ? in_.get<float>() : in_.get<double>();
            if (list != nullptr) list->push_back(value);
        } else if (tag == 's') {
            in_.text();
        } else {
            require(tag == 'b' || tag == 'i' || tag == 'l' || tag == 'c' || tag == 'u', "its tree has an unknown type");
            in_.skip(tag == 'l' ? "l" : "i");
        }
    }

    XdrReader in_;
    Checkpoint checkpoint_;
    int version_ = 0, ownVersion_ = 0, atomCount_ = 0, bathCount_ = 0, chainLength_ = 1;
    unsigned stateEntries_ = 0, kineticEntries_ = 0, energyEntries_ = 0;
    bool isOwn_ = false, modular_ = false;
};

} // namespace

Checkpoint parseCheckpoint(std::string_view bytes, const std::string& fileName) {
    return CheckpointReader(bytes, fileName).read();
}

} // namespace mdmini
