#pragma once
#include <latent/core/detail/hide_macros.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <latent/core/errors.hpp>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace latent {

/// The processes that hold a source's rows between them. This base class is a process on its own; a subclass supplies
/// the transport, as `MpiTeam` does.
///
/// Every member makes the same calls in the same order. Each exchange opens with a roll call, and a member that has
/// failed answers it with its error, so that nobody waits for a sum that will not come.
class Team {
 public:
  constexpr Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] virtual Index rank() const { return 0; }
  [[nodiscard]] virtual Index size() const { return 1; }

  /// Replaces a plain matrix of float or double by its sum over the members.
  template <class Sums>
  void sum(Sums& sums) const {
    if (size() == 1) return;
    const std::span numbers(sums.data(), static_cast<std::size_t>(sums.size()));
    meet(Step::sum, numbers.size_bytes());
    add(numbers);
  }

  /// The sum of a number over the members. Whole numbers are exact up to 2^53.
  template <class T>
    requires std::is_arithmetic_v<T>
  [[nodiscard]] T total(T mine) const {
    std::array number{static_cast<double>(mine)};
    sum(number);
    return static_cast<T>(number[0]);
  }

  /// Each member's count, by rank.
  [[nodiscard]] std::vector<Index> each(Index mine) const {
    std::vector<double> counts(size());
    counts[rank()] = static_cast<double>(mine);
    sum(counts);
    return {counts.begin(), counts.end()};
  }

  /// The sum of a count over the members before this one.
  [[nodiscard]] Index before(Index mine) const {
    const std::vector<Index> counts = each(mine);
    return std::accumulate(counts.begin(), counts.begin() + rank(), Index{0});
  }

  /// Overwrites a plain matrix or vector with the first member's, which has the same size.
  template <class Values>
  void follow(Values& values) const {
    if (size() == 1) return;
    const std::span<std::byte> bytes = bytes_of(values);
    meet(Step::follow, bytes.size());
    broadcast(bytes, 0);
  }

  /// The first member's value.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T agreed(T mine) const {
    std::array value{mine};
    follow(value);
    return value[0];
  }

  /// Returns once every member has come this far.
  void wait() const { meet(Step::finish, 0); }

  /// Runs `work` on every member. If it throws on any, it throws the lowest such member's message on all: as
  /// `InvalidInput` if it was that, and otherwise as `std::runtime_error`.
  template <std::invocable Work>
  auto together(const Work& work) const try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      wait();
    } else {
      auto result = work();
      wait();
      return result;
    }
  } catch (...) {
    pass_on_failure();
  }

 protected:
  virtual void add(std::span<float> /*numbers*/) const {}
  virtual void add(std::span<double> /*numbers*/) const {}
  virtual void take_largest(std::span<std::int64_t> /*numbers*/) const {}
  virtual void broadcast(std::span<std::byte> /*bytes*/, Index /*from*/) const {}

 private:
  enum class Step : std::uint8_t { failed, sum, follow, finish };

  /// Marks an error that every member of a team has already. A team that this is part of is larger.
  struct Known {
    Index members;
  };
  template <class Error>
  struct KnownError : Error, Known {
    KnownError(const std::string& message, Index team_size) : Error(message), Known{team_size} {}
  };

  template <class Values>
  static std::span<std::byte> bytes_of(Values& values) {
    return {reinterpret_cast<std::byte*>(values.data()), values.size() * sizeof(*values.data())};
  }

  /// The roll call. It throws on all members unless all are at the same step.
  void meet(Step step, std::size_t bytes, std::string error = {}, bool is_bad_input = false) const {
    if (size() == 1) return;
    const auto place = static_cast<std::int64_t>(4 * bytes) + static_cast<std::int64_t>(step);
    std::array<std::int64_t, 3> roll{place, -place, step == Step::failed ? size() - rank() : 0};
    take_largest({roll.data(), roll.size()});
    if (roll[2] == 0 && roll[0] == -roll[1]) return;
    if (roll[2] == 0)
      throw KnownError<InvalidInput>("the ranks are out of step, but must all make the same call", size());

    const Index failed = size() - roll[2];
    std::array<std::size_t, 2> about{error.size(), is_bad_input ? 1U : 0U};
    broadcast(bytes_of(about), failed);
    error.resize(about[0]);
    broadcast(bytes_of(error), failed);
    if (const bool some_are_well = roll[0] > 0; some_are_well) error = concat("rank ", failed, ": ", error);
    if (about[1] != 0) throw KnownError<InvalidInput>(error, size());
    throw KnownError<std::runtime_error>(error, size());
  }

  [[noreturn]] void pass_on_failure() const {
    try {
      throw;
    } catch (const std::exception& error) {
      const auto* const known = dynamic_cast<const Known*>(&error);
      if (known == nullptr || known->members < size())
        meet(Step::failed, 0, error.what(), dynamic_cast<const InvalidInput*>(&error) != nullptr);
    } catch (...) {
      meet(Step::failed, 0, "an exception of unknown type was thrown");
    }
    throw;
  }
};

/// The team of data that one process holds.
inline const Team solo;

/// Whether other processes may hold some of the rows.
template <class Data>
concept Shared = requires(const Data& x) {
  { x.team() } -> std::convertible_to<const Team&>;
};

template <class Data>
const Team& team_of(const Data& x) {
  if constexpr (Shared<Data>) {
    return x.team();
  } else {
    return solo;
  }
}

/// For a call with two arguments, either of which may be shared.
template <class Data, class Other>
const Team& team_of(const Data& x, const Other& other) {
  return team_of(x).size() > 1 ? team_of(x) : team_of(other);
}

/// The rows of all members.
template <class Data>
Index total_rows(const Data& x) {
  return team_of(x).total(static_cast<Index>(x.rows()));
}

namespace detail {

/// Where this member's rows lie among the team's.
struct Place {
  Place(const Team& team, Index rows) : first(team.before(rows)), total(team.total(rows)) {}

  Index first;
  Index total;
};

}  // namespace detail
}  // namespace latent

#include <latent/core/detail/restore_macros.hpp>
