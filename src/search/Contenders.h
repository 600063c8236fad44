// The plans of a region in all their shapes, and the search among them.
//
// It is greedy: first the plan, its width and its tail, then the unroll factor.
// At each step it emits only the shapes that would take the lead if they met
// their forecasts.
#pragma once

#include "emit/arm/Arm.h"
#include "search/Budget.h"
#include "search/Forecast.h"
#include "search/Importance.h"
#include <deque>

namespace lanewise {

/// A plan, and what is needed to emit it in any shape.
struct Form {
  Form(const Analyses &A, const Plan &P, Schedule Ordered, size_t Number)
      : Number(Number), P(P), Order(std::move(Ordered)), Memory(A, P, Order) {}

  /// Of two that promise the same, the one that was proposed first goes first.
  size_t Number;
  const Plan &P;
  Schedule Order;
  Dependences Memory;
  llvm::SmallVector<Shape, 0> Untried;
  /// The first legal shape of each width, and the guards of the first of those.
  llvm::SmallVector<Shape, 4> Firsts;
  Guards Usual;
  /// Without one, every step of the search is priced.
  std::optional<Forecast> Ahead;

  bool isForecast() const { return Ahead && !P.Nested; }
};

struct Tried {
  Form *Of;
  Shape S;
  /// With the counts left to scalar code that should be.
  Estimate Cost;
  /// Whether some data would put it behind scalar code at every count.
  bool IsRisky;
  /// The factor on its rank that breaks a draw.
  double Doubt;
  /// How many were tried before it.
  size_t Number;
};

class Contenders {
public:
  /// Emits a candidate, and prices it.
  using Pricing = std::function<std::pair<std::unique_ptr<Arm>, Estimate>(
      const Form &, Shape, const Guards &)>;
  /// What the user has settled: nothing, that there is to be a plan, or which.
  enum class Order : uint8_t { None, AnyPlan, NamedPlan };

  Contenders(const Analyses &A, const Region &R, const Surroundings &Use,
             Importance Worth, Order Given, const Budget &Work, Pricing Price);

  void add(const Plan &P, llvm::SmallVector<Shape, 0> Shapes);
  /// Sets each form's Firsts. Returns whether there are any.
  bool findFirstShapes();
  /// Only after that.
  void searchByCost(const Estimate &Plain);
  void pickAtRandom(uint64_t Seed, const Estimate &Plain);

  bool mayShare(const Plan &P) const;
  /// Whether code that costs so much could pay for its size, even against
  /// scalar code.
  bool mayPay(const Outline &Cost) const;

  std::deque<Form> Forms;
  llvm::SmallVector<Tried, 0> Priced;
  std::optional<Tried> Best;
  std::unique_ptr<Arm> BestCode;
  /// Why some shape is illegal.
  std::optional<Refusal> Refused;

private:
  Tried shareWithScalar(Form &F, Shape S, const Estimate &Cost) const;
  double rank(const Outline &Cost) const;
  double rank(const Tried &Some) const;
  /// Nothing, if the shape is illegal.
  std::optional<Guards> guardsFor(Form &F, Shape S);
  /// Prices one candidate, unless it is illegal.
  bool attempt(Form &F, Shape S);
  bool mayLead(const Outline &Cost) const;
  /// Attempts the untried shapes that \p Wanted accepts, the most promising
  /// first, but none that its forecast puts behind the best.
  void attemptWhere(llvm::function_ref<bool(const Form &, Shape)> Wanted);
  /// Null if none of that width has been priced.
  const Tried *bestOf(const Form &F, unsigned Lanes) const;
  /// Tries the tails and unroll factors of one plan at one width.
  void refine(Form &F, unsigned Lanes);
  void retryDraws();
  void unrollOtherBodies();

  const Analyses &A;
  const Region &R;
  const Surroundings &Use;
  Importance Worth;
  Order Given;
  const Budget &Work;
  Pricing Price;
  Estimate Scalar;
  /// The share of the best rank that another plan must get under.
  double ToOust = 1;
  bool IsNest, IsDeepNest;
};

} // namespace lanewise
