#include "forces/pull/expression.h"

#include <charconv>
#include <map>
#include <numbers>

#include "base/error.h"

namespace mdmini {
namespace {

/// An ExpressionParser descends through the levels of precedence, and emits each operation after its operands.
// NOLINTBEGIN(misc-no-recursion): `operand` bounds the depth, and `emit` that of a chain of ?:
class ExpressionParser {
public:
    ExpressionParser(std::string_view text, int variableCount) : rest_(text), variableCount_(variableCount) {}

    std::vector<Instruction> parse() && {
        choice();
        skipBlanks();
        if (!rest_.empty()) fail("an operator is missing");
        return std::move(program_);
    }

private:
    using Code = Instruction::Code;
    using Operators = std::vector<std::pair<std::string_view, Code>>;

    [[noreturn]] void fail(std::string_view problem) const {
        throw Error("{} {}", problem, rest_.empty() ? "at its end" : fmt::format("before \"{}\"", rest_));
    }
    void skipBlanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }
    bool take(std::string_view sign) {
        skipBlanks();
        const bool isThere = rest_.starts_with(sign);
        if (isThere) rest_.remove_prefix(sign.size());
        return isThere;
    }
    void expect(std::string_view sign) {
        if (!take(sign)) fail(fmt::format("\"{}\" is missing", sign));
    }
    void emit(Instruction instruction) {
        program_.push_back(instruction);
        stackSize_ += 1 - instruction.operandCount();
        if (stackSize_ > Instruction::deepestStack) fail("it is nested too deeply");
    }

    void choice() {
        level(0);
        if (!take("?")) return;
        choice();
        expect(":");
        choice();
        emit({Code::Choose});
    }

    void level(std::size_t index) {
        static const std::array<Operators, 5> levels{{{{"||", Code::Or}},
                                                      {{"&&", Code::And}},
                                                      {{"<=", Code::LessOrEqual},
                                                       {">=", Code::GreaterOrEqual},
                                                       {"==", Code::Equal},
                                                       {"!=", Code::Unequal},
                                                       {"<", Code::Less},
                                                       {">", Code::Greater}},
                                                      {{"+", Code::Add}, {"-", Code::Subtract}},
                                                      {{"*", Code::Multiply}, {"/", Code::Divide}}}};
        if (index == levels.size()) return operand();
        level(index + 1);
        for (;;) {
            const auto found =
                std::ranges::find_if(levels.at(index), [&](const auto& entry) { return take(entry.first); });
            if (found == levels.at(index).end()) return;
            level(index + 1);
            emit({found->second});
        }
    }

    /// A power binds more tightly than a sign, and from the right.
    void operand() {
        constexpr int deepest = 100;
        if (++depth_ > deepest) fail("it is nested too deeply");
        if (take("-")) {
            operand();
            emit({Code::Negate});
        } else if (take("+")) {
            operand();
        } else {
            primary();
            if (take("^")) {
                operand();
                emit({Code::Power});
            }
        }
        --depth_;
    }

    void primary() {
        if (take("(")) {
            choice();
            return expect(")");
        }
        double number = 0;
        if (const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
            error == std::errc{} && std::isfinite(number)) {
            rest_.remove_prefix(end - rest_.data());
            return emit({Code::Number, number});
        }
        const std::string_view name = rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
        if (name.empty()) fail("a number or a name is missing");
        take(name);
        if (take("(")) call(name);
        else emit(named(name));
    }

    Instruction named(std::string_view name) const {
        if (name == "t") return {Code::Time};
        if (name == "_pi" || name == "_e") return {Code::Number, name == "_e" ? std::numbers::e : std::numbers::pi};
        for (int index = 0; index < variableCount_; ++index)
            if (name == fmt::format("x{}", index + 1)) return {Code::Variable, static_cast<double>(index)};
        fail(fmt::format("\"{}\" is neither t nor an earlier coordinate,", name));
    }

    void call(std::string_view name) {
        static const std::map<std::string_view, Code> functions{
            {"sin", Code::Sin},     {"cos", Code::Cos},     {"tan", Code::Tan},     {"asin", Code::Asin},
            {"acos", Code::Acos},   {"atan", Code::Atan},   {"sinh", Code::Sinh},   {"cosh", Code::Cosh},
            {"tanh", Code::Tanh},   {"asinh", Code::Asinh}, {"acosh", Code::Acosh}, {"atanh", Code::Atanh},
            {"exp", Code::Exp},     {"ln", Code::Log},      {"log", Code::Log},     {"log2", Code::Log2},
            {"log10", Code::Log10}, {"sqrt", Code::Sqrt},   {"abs", Code::Abs},     {"sign", Code::Sign},
            {"rint", Code::Rint},   {"atan2", Code::Atan2}, {"min", Code::Min},     {"max", Code::Max},
            {"sum", Code::Add},     {"avg", Code::Add}};
        if (!functions.contains(name)) fail(fmt::format("\"{}\" is no function,", name));
        const Instruction function{functions.at(name)};
        const bool takesAnyNumber = function.operandCount() == 2 && function.code != Code::Atan2;
        int count = 1;
        for (choice(); take(","); ++count) {
            choice();
            if (takesAnyNumber) emit(function);
        }
        if (!takesAnyNumber && count != function.operandCount())
            fail(fmt::format("{} has the wrong number of arguments", name));
        expect(")");
        if (!takesAnyNumber) emit(function);
        if (name != "avg") return;
        emit({Code::Number, static_cast<double>(count)});
        emit({Code::Divide});
    }

    std::string_view rest_;
    int variableCount_, depth_ = 0, stackSize_ = 0;
    std::vector<Instruction> program_;
};
// NOLINTEND(misc-no-recursion)

} // namespace

std::vector<Instruction> compileExpression(std::string_view text, int variableCount) {
    return ExpressionParser(text, variableCount).parse();
}

} // namespace mdmini
