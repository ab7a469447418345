// The formulas of transformation coordinates, as programs for a small stack machine that also gives a derivative.
#pragma once

#include <string_view>
#include <vector>

#include "base/vec.h"

namespace mdmini {

/// A Dual is a value with its derivative with respect to one variable.
struct Dual {
    double value, slope;
};

struct Instruction {
    // clang-format off
    enum class Code {
        Number, Variable, Time,
        Negate, Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Exp, Log, Log2, Log10, Sqrt, Abs,
        Sign, Rint,
        Add, Subtract, Multiply, Divide, Power, Atan2, Min, Max, Less, LessOrEqual, Greater, GreaterOrEqual, Equal,
        Unequal, And, Or,
        Choose
    };
    // clang-format on
    static constexpr int deepestStack = 24;

    Code code;
    double number = 0; // or the index of the variable

    MD_HD int operandCount() const {
        if (code < Code::Add) return code < Code::Negate ? 0 : 1;
        return code == Code::Choose ? 3 : 2;
    }
};

/// Compiles a formula in muparser's syntax, in t and the variables x1 to x`variableCount`. Throws with the place of
/// what it cannot read.
std::vector<Instruction> compileExpression(std::string_view text, int variableCount);

namespace expression {

/// Returns the function and its derivative at x.
MD_HD Dual unary(Instruction::Code code, double x) {
    using Code = Instruction::Code;
    const double sign = (x > 0 ? 1 : 0) - (x < 0 ? 1 : 0);
    switch (code) {
    case Code::Negate: return {-x, -1};
    case Code::Sin: return {std::sin(x), std::cos(x)};
    case Code::Cos: return {std::cos(x), -std::sin(x)};
    case Code::Tan: return {std::tan(x), 1 + square(std::tan(x))};
    case Code::Asin: return {std::asin(x), 1 / std::sqrt(1 - x * x)};
    case Code::Acos: return {std::acos(x), -1 / std::sqrt(1 - x * x)};
    case Code::Atan: return {std::atan(x), 1 / (1 + x * x)};
    case Code::Sinh: return {std::sinh(x), std::cosh(x)};
    case Code::Cosh: return {std::cosh(x), std::sinh(x)};
    case Code::Tanh: return {std::tanh(x), 1 - square(std::tanh(x))};
    case Code::Asinh: return {std::asinh(x), 1 / std::sqrt(x * x + 1)};
    case Code::Acosh: return {std::acosh(x), 1 / std::sqrt(x * x - 1)};
    case Code::Atanh: return {std::atanh(x), 1 / (1 - x * x)};
    case Code::Exp: return {std::exp(x), std::exp(x)};
    case Code::Log: return {std::log(x), 1 / x};
    case Code::Log2: return {std::log(x) / std::log(2.0), 1 / (x * std::log(2.0))};
    case Code::Log10: return {std::log(x) / std::log(10.0), 1 / (x * std::log(10.0))};
    case Code::Sqrt: return {std::sqrt(x), 0.5 / std::sqrt(x)};
    case Code::Abs: return {std::abs(x), sign};
    case Code::Sign: return {sign, 0};
    default: return {std::floor(x + 0.5), 0};
    }
}

/// A constant has no slope, even where a function of it has no finite one.
MD_HD double chain(double outer, double inner) { return inner == 0 ? 0 : outer * inner; }

MD_HD bool holds(Instruction::Code code, double a, double b) {
    using Code = Instruction::Code;
    switch (code) {
    case Code::Less: return a < b;
    case Code::LessOrEqual: return a <= b;
    case Code::Greater: return a > b;
    case Code::GreaterOrEqual: return a >= b;
    case Code::Equal: return a == b;
    case Code::Unequal: return a != b;
    case Code::And: return a != 0 && b != 0;
    default: return a != 0 || b != 0;
    }
}

MD_HD Dual binary(Instruction::Code code, Dual a, Dual b) {
    using Code = Instruction::Code;
    const double x = a.value, y = b.value;
    switch (code) {
    case Code::Add: return {x + y, a.slope + b.slope};
    case Code::Subtract: return {x - y, a.slope - b.slope};
    case Code::Multiply: return {x * y, a.slope * y + x * b.slope};
    case Code::Divide: return {x / y, (a.slope - x / y * b.slope) / y};
    case Code::Power:
        return {std::pow(x, y), chain(y * std::pow(x, y - 1), a.slope) + chain(std::pow(x, y) * std::log(x), b.slope)};
    case Code::Atan2: return {std::atan2(x, y), (y * a.slope - x * b.slope) / (x * x + y * y)};
    case Code::Min: return y < x ? b : a;
    case Code::Max: return y > x ? b : a;
    default: return {holds(code, x, y) ? 1.0 : 0.0, 0};
    }
}

} // namespace expression

/// Runs a program. `variable(index)` returns a Dual, with the slope 1 for the one whose derivative is wanted.
template <class Variable>
MD_HD Dual runExpression(const Instruction* program, Span part, double time, Variable variable) {
    using Code = Instruction::Code;
    std::array<Dual, Instruction::deepestStack> stack{};
    int size = 0;
    for (int k = part.begin; k < part.end; ++k) {
        const auto [code, number] = program[k];
        const int operands = program[k].operandCount();
        size -= operands;
        Dual& top = stack[size++];
        if (operands == 3) top = stack[top.value != 0 ? size : size + 1];
        else if (operands == 2) top = expression::binary(code, top, stack[size]);
        else if (code == Code::Variable) top = variable(static_cast<int>(number));
        else if (operands == 0) top = {code == Code::Time ? time : number, 0};
        else {
            const Dual outer = expression::unary(code, top.value);
            top = {outer.value, expression::chain(outer.slope, top.slope)};
        }
    }
    return stack[0];
}

} // namespace mdmini
