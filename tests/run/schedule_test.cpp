#include "run/schedule.h"

#include "support/systems.h"

namespace mdmini {
namespace {

const TermRegistry noTerms{RunInput{}};

Parameters randomIntervals(Dice& dice) {
    Parameters p;
    p.initStep = dice.below(1000);
    p.nsteps = 500;
    p.tcoupl = mdp::Tcoupl::VRescale;
    p.pcoupl = mdp::Pcoupl::CRescale;
    for (int* interval : {&p.nstcalcenergy, &p.nstlog, &p.nstxout, &p.nstfout, &p.nsttcouple, &p.nstpcouple})
        *interval = 1 + dice.below(150);
    return p;
}

TEST(Schedule, BatchesCoverEveryStepAndKeepTheirRules) {
    Dice dice(13);
    for (int trial = 0; trial < 50; ++trial) {
        const Parameters p = randomIntervals(dice);
        const int lifetime = 1 + dice.below(300);
        const Schedule schedule(p, noTerms, {lifetime, 1 + dice.below(lifetime), 1, 1, 100}, true);
        std::vector<StepWork> all;
        for (std::int64_t step = p.initStep; step <= p.initStep + p.nsteps; step = p.initStep + std::ssize(all)) {
            const std::vector<StepWork> steps = schedule.batchFrom(step, p.initStep + p.nsteps + 1).steps;
            ASSERT_LE(steps.size(), Batch::maxSteps);
            ASSERT_LE(std::ranges::count_if(steps, &StepWork::hasFrame), 1);
            ASSERT_TRUE(std::none_of(steps.begin() + 1, steps.end(), [](StepWork work) { return work.search; }));
            all.insert(all.end(), steps.begin(), steps.end());
        }
        ASSERT_EQ(all.size(), p.nsteps + 1);
        ASSERT_TRUE(all.front().search && all.front().prune && all.back().report && all.back().velocities);
        int age = 0;
        for (std::size_t k = 1; k < all.size(); ++k) {
            ASSERT_LT(age = all[k].search ? 0 : age + 1, lifetime);
            ASSERT_TRUE(all[k - 1].kinetic || !(all[k].energy || all[k].thermostat)); // they need the half step before
        }
    }
}

TEST(Schedule, LeapFrogCouplesTemperatureOneStepAfterBerendsenPressure) {
    Parameters p;
    p.nsteps = 100;
    p.tcoupl = mdp::Tcoupl::Berendsen;
    p.pcoupl = mdp::Pcoupl::Berendsen;
    p.nsttcouple = p.nstpcouple = 10;
    const Schedule schedule(p, noTerms, {10, 10, 1, 1, 100}, false);
    for (int step = 0; step < 30; ++step) {
        EXPECT_EQ(schedule.workAt(step).thermostat, step % 10 == 1);
        EXPECT_EQ(schedule.workAt(step).scaleBox, step % 10 == 0);
    }
}

} // namespace
} // namespace mdmini
