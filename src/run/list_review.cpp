#include "run/list_review.h"

#include <sstream>

#include "physics/box.h"

namespace mdmini {
namespace {

// A buffer grows with the square root of the temperature, and its error with the density. Within these relative
// changes the error stays near its tolerance, and the lists near their lowest cost.
constexpr double mostWarming = 0.1, mostCooling = 0.25, mostCompression = 0.15, mostNarrowing = 0.05;
/// Below this temperature, in K, a buffer is at its least, and relative changes mean nothing.
constexpr double lowestTemperature = 1;

/// A system that may warm up must keep its temperature for this many steps before it gets long-lived lists.
constexpr int probation = 200;
/// This many steps pass between reviews that nothing has asked for. Only they see a gas condense at constant volume.
/// One takes a GPU as long as about 40 steps.
constexpr int routineInterval = 20000;
/// A plan provides for this many steps of annealing.
constexpr int annealingHorizon = 2000;

constexpr const char* settingName = "pair lists";

std::optional<ListReview::Record> storedRecord(const Settings& settings) {
    if (!settings.contains(settingName)) return {};
    ListReview::Record record{};
    ListConditions& c = record.conditions;
    std::istringstream words(settings.at(settingName));
    words >> c.temperature >> c.density >> c.volume >> c.longestRadius >> c.mayWarmUp >> record.plannedAt >>
        record.nextReview;
    return words && c.temperature > 0 && c.density > 0 ? std::optional(record) : std::nullopt;
}

bool differ(double a, double b, double share) { return std::max(a, b) > (1 + share) * std::min(a, b); }

} // namespace

ListReview::ListReview(const Model& model, ListPlanner planner, const std::optional<Checkpoint>& restart, bool repeats)
    : model_(model), planner_(std::move(planner)) {
    const RunInput& input = model.input;
    const Parameters& p = input.parameters;
    noise_ = 4 * std::sqrt(2 / std::max(p.degreesOfFreedom(), 1.0));
    if (const auto stored = restart && repeats ? storedRecord(restart->settings) : std::nullopt) {
        record_ = *stored;
        plan_ = planner_->plan(record_.conditions);
        return;
    }

    const std::int64_t step = restart ? restart->state.step : p.initStep;
    const DMat3& box = restart ? restart->state.box : input.box;
    const bool isFresh = !restart && !p.continuation; // Its velocities may yet have parts along the constraints.
    const auto massive =
        static_cast<double>(std::ranges::count_if(model.atoms.mass, [](float mass) { return mass > 0; }));
    const double temperature =
        temperatureOf(restart ? restart->state.v : input.v, isFresh ? 3 * massive : p.degreesOfFreedom());
    ListConditions conditions = conditionsOf(
        step, box, temperature, restart ? effectiveDensity(restart->state.x, box, p.cutoff()) : model.startDensity);
    conditions.mayWarmUp =
        isFresh || temperature < lowestTemperature || differ(temperature, highestTarget(step, 0), mostWarming + noise_);
    adopt(step, conditions);
}

void ListReview::noteReport(std::int64_t step, const Report& report) {
    if (!planner_ || step % plan_.checkInterval != 0 || step == record_.plannedAt) return;
    const double freedom = model_.input.parameters.degreesOfFreedom();
    if (hasMoved(step, report.box, freedom > 0 ? 2 * trace(report.kinetic) / (boltzmann * freedom) : 0, 1))
        record_.nextReview = std::min(record_.nextReview, step + 1);
}

bool ListReview::isDue(std::int64_t step) const {
    return planner_ && (step >= record_.nextReview ||
                        highestTarget(step, plan_.outerLifetime) > (1 + mostWarming) * record_.conditions.temperature);
}

bool ListReview::review(const State& state, Ranks& ranks) {
    const Parameters& p = model_.input.parameters;
    std::array<double, 2> measured{};
    if (ranks.isRoot())
        measured = {temperatureOf(state.v, p.degreesOfFreedom()), effectiveDensity(state.x, state.box, p.cutoff())};
    const auto [temperature, density] = ranks.gather(measured).front();

    // A review is twice as strict as a report, or a system at the limit would be reviewed over and over.
    constexpr double strictness = 2;
    const ListConditions& old = record_.conditions;
    ListConditions now = conditionsOf(state.step, state.box, temperature, density);
    now.mayWarmUp = isWarmer(temperature, strictness);
    if (!old.mayWarmUp && !hasMoved(state.step, state.box, temperature, strictness) &&
        !differ(density, old.density, mostCompression + noise_)) {
        record_.nextReview = state.step + routineInterval;
        return false;
    }
    adopt(state.step, now);
    return true;
}

void ListReview::store(const Record& record, Settings& settings) const {
    const ListConditions& c = record.conditions;
    if (planner_)
        settings[settingName] = fmt::format("{} {} {} {} {:d} {} {}", c.temperature, c.density, c.volume,
                                            c.longestRadius, c.mayWarmUp, record.plannedAt, record.nextReview);
}

std::string ListReview::describe() const {
    std::string text =
        fmt::format("cut-off {:g} nm; search every {} steps to {:.3f} nm; prune every {} steps to {:.3f} nm.",
                    model_.input.parameters.cutoff(), plan_.outerLifetime, plan_.outerRadius, plan_.innerLifetime,
                    plan_.innerRadius);
    if (plan_.innerShortfall > 0)
        text += fmt::format(" Without Lennard-Jones the radii are {:.3f} and {:.3f} nm.",
                            plan_.outerRadius - plan_.outerShortfall, plan_.innerRadius - plan_.innerShortfall);
    const ListConditions& c = record_.conditions;
    if (!planner_) return text;
    return fmt::format("{} They are for {:.0f} K{} and {:.3g} atoms/nm^3.", text, c.temperature,
                       c.mayWarmUp ? ", which may rise," : "", c.density);
}

/// Returns the highest temperature that a thermostat aims for from `step` to `stepsAhead` later, or 0 without any.
double ListReview::highestTarget(std::int64_t step, int stepsAhead) const {
    const Parameters& p = model_.input.parameters;
    if (!p.hasThermostat() && p.integrator != mdp::Integrator::Sd) return 0;
    const double from = p.timeAt(step), to = p.timeAt(step + stepsAhead);
    double highest = 0;
    for (const TemperatureGroup& group : p.temperatureGroups) {
        if (group.tauT < 0) continue;
        highest = std::max({highest, group.targetAt(from), group.targetAt(to)});
        const double period = group.annealing == mdp::Annealing::Periodic && !group.annealingPoints.empty()
                                  ? group.annealingPoints.back().time
                                  : 0;
        for (const AnnealingPoint& point : group.annealingPoints) {
            const double next = point.time + (period > 0 ? period * std::ceil((from - point.time) / period) : 0);
            if (next >= from && next <= to) highest = std::max(highest, point.temperature);
        }
    }
    return highest;
}

double ListReview::temperatureOf(const std::vector<Vec3>& v, double degreesOfFreedom) const {
    double twiceKinetic = 0;
    for (std::size_t a = 0; a < v.size(); ++a) twiceKinetic += model_.atoms.mass[a] * norm2(v[a].as<double>());
    return degreesOfFreedom > 0 ? twiceKinetic / (boltzmann * degreesOfFreedom) : 0;
}

/// A thermostat's target counts, unless the system is warmer than that by more than chance.
ListConditions ListReview::conditionsOf(std::int64_t step, const DMat3& box, double temperature, double density) const {
    const double target = std::max(highestTarget(step, annealingHorizon), lowestTemperature);
    return {temperature > (1 + noise_) * target ? temperature : target, density, volume(box),
            longestListRadius(reduceTilt(model_.input.parameters.cellOf(box))), false};
}

bool ListReview::isWarmer(double temperature, double strictness) const {
    return temperature > (1 + (mostWarming + noise_) / strictness) * record_.conditions.temperature;
}

bool ListReview::hasMoved(std::int64_t step, const DMat3& box, double temperature, double strictness) const {
    const ListConditions &old = record_.conditions, now = conditionsOf(step, box, temperature, old.density);
    return isWarmer(temperature, strictness) ||
           highestTarget(step, plan_.outerLifetime) > (1 + mostWarming / strictness) * old.temperature ||
           old.temperature > (1 + (mostCooling + noise_) / strictness) * now.temperature ||
           differ(now.volume, old.volume, mostCompression / strictness) ||
           differ(now.longestRadius, old.longestRadius, mostNarrowing / strictness);
}

void ListReview::adopt(std::int64_t step, const ListConditions& conditions) {
    record_ = {conditions, step, step + (conditions.mayWarmUp ? probation : routineInterval)};
    plan_ = planner_->plan(conditions);
}

} // namespace mdmini
