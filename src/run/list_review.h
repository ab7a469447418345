// Keeps the pair lists suited to the system as it warms up, cools, shrinks or condenses.
#pragma once

#include <optional>

#include "comm/ranks.h"
#include "integrate/report.h"
#include "io/checkpoint.h"
#include "model/list_plan.h"

namespace mdmini {

/// Holds the plan in force, and decides when to make another.
///
/// Reports show cheaply whether temperature or box have moved. If they have, or after many steps, the whole state is
/// reviewed at the next search. Each decision follows from the steps before it and from a `Record`, which checkpoints
/// carry, so that with -reprod a restart makes the decisions of an unbroken run.
class ListReview {
public:
    struct Record {
        ListConditions conditions; // that the plan is for
        std::int64_t plannedAt;    // The report of that step is ignored: it may lack the half step before.
        std::int64_t nextReview;   // the first step on which one is due
    };

    /// Holds a plan that never changes.
    ListReview(const Model& model, const ListPlan& plan) : model_(model), plan_(plan) {}
    /// Plans for the state that the run starts from. If `repeats`, the checkpoint's own record holds.
    ListReview(const Model& model, ListPlanner planner, const std::optional<Checkpoint>& restart, bool repeats);

    const ListPlan& plan() const { return plan_; }
    /// Returns whether the reports still on their way must be awaited before deciding on a review.
    bool isUrgent() const { return record_.conditions.mayWarmUp; }

    void noteReport(std::int64_t step, const Report& report);
    /// Returns whether a review is due on `step`, which must be one that searches.
    bool isDue(std::int64_t step) const;
    /// Reviews the plan, and returns whether it is new. It is collective; only the root's state needs atoms.
    bool review(const State& state, Ranks& ranks);

    const Record& record() const { return record_; }
    /// Adds a record to a checkpoint's settings.
    void store(const Record& record, Settings& settings) const;

    /// Returns a line for the log.
    std::string describe() const;

private:
    double highestTarget(std::int64_t step, int stepsAhead) const;
    double temperatureOf(const std::vector<Vec3>& v, double degreesOfFreedom) const;
    ListConditions conditionsOf(std::int64_t step, const DMat3& box, double temperature, double density) const;
    bool isWarmer(double temperature, double strictness) const;
    bool hasMoved(std::int64_t step, const DMat3& box, double temperature, double strictness) const;
    void adopt(std::int64_t step, const ListConditions& conditions);

    const Model& model_;
    std::optional<ListPlanner> planner_;
    ListPlan plan_{};
    Record record_{};
    double noise_ = 0; // the relative deviation that the temperature reaches by chance
};

} // namespace mdmini
