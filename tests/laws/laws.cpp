#include <future>

#include "laws/calls.hpp"
#include "support/testing.hpp"

namespace latent {
namespace {

const Run alone{.threads = 1};

/// Checks a law for each call, given its outcome on its own data.
void for_each_call(const std::function<void(const Call&, const Outcome&)>& check) {
  for (const Call& call : all_calls()) {
    DYNAMIC_SECTION(call.name) { check(call, call.run(call.data, alone)); }
  }
}

double distance(const Outcome& a, const Outcome& b, double factor = 1) {
  return a.status == b.status ? max_difference(a.values / factor, b.values) / b.values.cwiseAbs().maxCoeff() : HUGE_VAL;
}

TEST_CASE("Law: the form of the data does not matter") {
  for_each_call([](const Call& call, const Outcome& plain) {
    const Matrix<double>& x = call.data;
    Eigen::MatrixXd frame = Eigen::MatrixXd::Constant(x.rows() + 3, x.cols() + 2, not_a_number);
    frame.block(2, 1, x.rows(), x.cols()) = x;
    CHECK(plain.status == Status::converged);
    CHECK(distance(call.run(Eigen::Map<const Matrix<double>>(x.data(), x.rows(), x.cols()), alone), plain) == 0);
    CHECK(distance(call.run(std::as_const(frame).block(2, 1, x.rows(), x.cols()), alone), plain) < 1e-9);
    CHECK(distance(call.run(Matrix<float>(x.cast<float>()), alone), plain) < 2e-3);
  });
}

TEST_CASE("Law: units do not matter") {
  for_each_call([](const Call& call, const Outcome& plain) {
    for (const double unit : {1e-6, 1e6}) {
      if (call.degree)
        CHECK(distance(call.run(Matrix<double>(unit * call.data), alone), plain, std::pow(unit, *call.degree)) < 1e-5);
    }
  });
}

TEST_CASE("Law: NaN, infinity and empty input are refused") {
  for_each_call([](const Call& call, const Outcome&) {
    for (const double value : call.refuses) {
      Matrix<double> x = call.data;
      x(1, 0) = value;
      CHECK_THROWS_AS(call.run(x, alone), InvalidInput);
    }
    const Matrix<double> empty(0, call.data.cols());
    if (call.takes_no_rows) {
      CHECK(call.run(empty, alone).values.size() == 0);
    } else {
      CHECK_THROWS_AS(call.run(empty, alone), InvalidInput);
    }
  });
}

TEST_CASE("Law: the bits are the same on any threads, and in concurrent calls") {
  for_each_call([](const Call& call, const Outcome& plain) {
    std::vector<std::future<Outcome>> outcomes;
    for (const int threads : {1, 2, 5})
      outcomes.push_back(std::async(std::launch::async, call.run, call.data, Run{.threads = threads}));
    for (std::future<Outcome>& outcome : outcomes) CHECK(distance(outcome.get(), plain) == 0);
  });
}

TEST_CASE("Law: a cancel gives a finite answer and says so, and a callback's exception comes through") {
  for_each_call([](const Call& call, const Outcome& plain) {
    if (!call.reports_progress) return;
    Index reports = 0;
    call.run(call.data, {0, 1, [&](const Progress&) { return ++reports > 0; }});
    REQUIRE(reports > 0);
    for (const Index allowed : {Index{0}, reports / 3, reports / 2, reports - 1}) {
      CAPTURE(allowed, reports);
      Index seen = 0;
      const Outcome cancelled = call.run(call.data, {0, 2, [&](const Progress&) { return seen++ < allowed; }});
      CHECK(cancelled.status == Status::cancelled);
      CHECK(cancelled.values.allFinite());
    }
    CHECK_THROWS_AS(call.run(call.data, {0, 2, [](const Progress&) -> bool { throw std::range_error("stop"); }}),
                    std::range_error);
    CHECK(distance(call.run(call.data, alone), plain) == 0);
  });
}

}  // namespace
}  // namespace latent
