#pragma once

#include <chrono>
#include <exception>
#include <latent/core/run.hpp>
#include <tuple>

#include "inputs.hpp"

namespace bindings {

class Call;

/// What `write_api.py` makes a Python function from.
struct Function {
  std::string name;
  /// As in Python, with any defaults. A last one called `options` or `run` becomes keywords.
  std::string parameters;
  std::vector<std::string> hints;
  std::string result;
  nb::object (*invoke)(const nb::tuple& arguments, Call& call);
};

std::vector<Function>& functions();

/// One call from Python: what its arguments view, and who watches its progress.
class Call {
 public:
  Call(const Function& function, nb::handle progress) : function_(function), progress_(progress) {}

  /// Errors name the parameter.
  template <class Kind>
  Kind argument(const nb::tuple& arguments, std::size_t i) {
    try {
      Kind value = load(arguments[i], kept_, std::type_identity<Kind>());
      if constexpr (std::same_as<Kind, latent::Run>) watch(value);
      if constexpr (requires { value.run; }) watch(value.run);
      return value;
    } catch (...) {
      blame(i);
    }
  }

  /// Runs work() without the interpreter's lock, and then raises what interrupted it.
  void run(void (*work)(void*), void* state);

 private:
  [[noreturn]] void blame(std::size_t i) const;
  void watch(latent::Run& run);

  const Function& function_;
  nb::handle progress_;
  Kept kept_;
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
  std::exception_ptr interruption_;
};

/// Rethrows the current exception with a name before its message, if it is about a value or its type.
[[noreturn]] void rethrow_naming(std::string_view name);

template <class Result, class Work>
nb::object run_unlocked(Call& call, const Work& work) {
  std::shared_ptr<const Result> result;
  auto fill = [&] { result = std::make_shared<Result>(work()); };
  call.run([](void* erased) { (*static_cast<decltype(fill)*>(erased))(); }, &fill);
  return to_python(result, *result);
}

/// f(chosen..., rest...), with each choice among the rest replaced by the view that it holds.
template <class F, std::size_t next = 0, class Arguments, class... Chosen>
nb::object choose_views(Call& call, const Arguments& arguments, const Chosen&... chosen) {
  if constexpr (next == std::tuple_size_v<Arguments>) {
    return run_unlocked<decltype(F()(chosen...))>(call, [&] { return F()(chosen...); });
  } else if constexpr (is_a<std::tuple_element_t<next, Arguments>, std::variant>) {
    return std::visit(
        [&]<class View>(const View& view) {
          if constexpr (is_a<View, std::shared_ptr>)
            return choose_views<F, next + 1>(call, arguments, chosen..., *view);
          else
            return choose_views<F, next + 1>(call, arguments, chosen..., view);
        },
        std::get<next>(arguments));
  } else {
    return choose_views<F, next + 1>(call, arguments, chosen..., std::get<next>(arguments));
  }
}

/// Binds a function, given the kind of each argument.
template <class... Kinds, class F>
void def(std::string name, const char* parameters, F /*stateless*/) {
  using Result = std::invoke_result_t<F, const typename Usual<Kinds>::Type&...>;
  functions().push_back({std::move(name),
                         parameters,
                         {argument_hint<Kinds>()...},
                         hint<Result>(),
                         [](const nb::tuple& given, Call& call) {
                           std::size_t i = 0;
                           const std::tuple<Kinds...> arguments{call.argument<Kinds>(given, i++)...};
                           return choose_views<F>(call, arguments);
                         }});
}

/// Binds the library's function of this name.
#define LATENT_DEF(name, parameters, ...) \
  def<__VA_ARGS__>(#name, parameters, [](const auto&... x) { return latent::name(x...); })

void bind_counts();
void bind_rows();
void bind_others();
void bind_files();

}  // namespace bindings
