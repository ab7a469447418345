// The formulas of transformation coordinates.
#include "forces/pull/expression.h"

#include "base/constants.h"
#include "base/error.h"
#include "support/expect.h"

namespace mdmini {
namespace {

/// Returns the value at t = 2 and x2 = 3, with the derivative in x1.
Dual valueOfFormula(std::string_view text, double x1 = 0.3) {
    const std::vector<Instruction> program = compileExpression(text, 2);
    return runExpression(program.data(), {0, static_cast<int>(program.size())}, 2, [&](int index) {
        return index == 0 ? Dual{x1, 1} : Dual{3, 0};
    });
}

TEST(Expression, FollowsThePrecedenceOfMuparser) {
    for (const auto& [text, value] : std::initializer_list<std::pair<const char*, double>>{
             {"-2^2", -4},
             {"2^3^2", 512},
             {"2^-1", 0.5},
             {"1 - 2 - 3", -4},
             {"8/2/2 + t*x2", 8},
             {"1.5e1*\t(1 + +1)", 30},
             {"1 < 2 && 3 <= 2 || x2 != 3", 0},
             {"t > 2 ? 1 : t >= 2 ? 5 : 7", 5},
             {"t == 2", 1},
             {"log(_e) + log2(8) + log10(100)", 6},
             {"atan2(1, 0)", pi / 2},
             {"min(4, x2, 5) + max(1) + sum(1, 2) + avg(1, 2, 6)", 10},
             {"rint(2.5)*sign(-_pi)", -3}})
        EXPECT_NEAR(valueOfFormula(text).value, value, 1e-12) << text;
}

TEST(Expression, HasTheSlopeOfFiniteDifferences) {
    std::vector<std::string> formulas{"x1^x2",
                                      "x2^x1",
                                      "(-x1)^2",
                                      "x2/x1 - x1*x1",
                                      "atan2(x1, x1^2)",
                                      "acosh(1 + x1)",
                                      "x1 < 1 ? -x1 : 0",
                                      "min(x1, 1)*max(x1, 0)",
                                      "x1 + sqrt(x2 - 3)"};
    for (const char* name : {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "atanh",
                             "exp", "ln", "log2", "log10", "sqrt", "abs"})
        formulas.push_back(fmt::format("{}(2*x1)", name));
    for (const std::string& text : formulas)
        EXPECT_NEAR(valueOfFormula(text).slope,
                    (valueOfFormula(text, 0.300001).value - valueOfFormula(text, 0.299999).value) / 2e-6, 1e-6)
            << text;
}

TEST(Expression, RefusesWhatItCannotRead) {
    for (const std::string& text : std::initializer_list<std::string>{
             "", "x3", "1 +", "(1", "1 2", "sin(1, 2)", "atan2(1)", "foo(1)", "1 ? 2", std::string(1000, '(')})
        EXPECT_THROW(compileExpression(text, 2), Error) << text;
}

} // namespace
} // namespace mdmini
