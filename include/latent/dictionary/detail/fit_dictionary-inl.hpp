#pragma once

#include <latent/dictionary/detail/alternate.hpp>
#include <latent/dictionary/detail/candidates.hpp>
#include <latent/dictionary/detail/diagnose.hpp>
#include <latent/dictionary/detail/er_spud.hpp>
#include <latent/dictionary/detail/search.hpp>
#include <latent/dictionary/detail/sparse_encode.hpp>
#include <latent/dictionary/fit_dictionary.hpp>
#include <latent/dictionary/model.hpp>
#include <latent/linalg/detail/dense_reader.hpp>
#include <latent/linalg/detail/uniform_sample.hpp>
#include <utility>

namespace latent::detail {

inline void check_dictionary_options(const DenseReader& signals, Index atom_count, Index sparsity,
                                     const DictionaryOptions& options) {
  check_atom_count(signals, atom_count);
  check_between("sparsity", sparsity, 1, signals.cols(), "the dimension");
  check_between("sparsity", sparsity, 1, atom_count, "atom_count");
  check_at_least("max_error", options.max_error, 0.0);
  require(options.update != AtomUpdate::neural || options.max_error == 0, "max_error is ", options.max_error,
          ", but must be 0 for the neural update, which codes by thresholding");
  if (options.batch_size != 0) check_at_least("batch_size", options.batch_size, atom_count);
  check_at_least("passes", options.passes, Index{0});
  check_at_least("max_iterations", options.max_iterations, Index{1});
  check_at_least("tolerance", options.tolerance, 0.0);
  if (options.atoms.size() > 0) {
    check_atoms("options.atoms", options.atoms);
    check_columns("options.atoms", options.atoms.cols(), "X", signals.cols());
    check_between("the number of options.atoms", options.atoms.rows(), 1, atom_count, "atom_count");
  } else if (options.start == DictionaryStart::er_spud) {
    check_er_spud_size(signals.cols());
    require(atom_count == signals.cols(), "atom_count is ", atom_count, ", but must equal the dimension, ",
            signals.cols(), ", for ER-SpUD");
  }
}

inline Dictionary<double> fit_dictionary(const DenseReader& signals, Index atom_count, Index sparsity,
                                         const DictionaryOptions& options) {
  check_dictionary_options(signals, atom_count, sparsity, options);
  const Workers& workers = signals.workers();
  const Index batch_size = options.batch_size > 0 ? options.batch_size : sample_for(atom_count);
  Matrix<double> x = uniform_sample(signals, batch_size);
  const SignalScale scale(x, options.max_error);
  const Vector<double> lengths = scale.apply(x);

  Alternation alternation(workers, sparsity, scale, options);
  Dictionary<double> model = AtomSearch(workers, alternation, x, atom_count, sparsity).run(options);
  auto& [atoms, report] = model;
  workers.team().follow(atoms);
  const Index passes = signals.used_rows() > batch_size && options.polish ? options.passes : 0;
  for (Index pass = 0; pass < passes && workers.proceed({"passes", pass, passes}, report); ++pass) {
    alternation.pass_over(signals, x, atoms);
  }
  diagnose(workers, alternation, x, lengths, atoms, report);
  if (!options.polish) report.forget_findings();  // a start would fail the checks that a fit must pass
  workers.record_cancel(report);
  report.passes = signals.passes();
  return model;
}

}  // namespace latent::detail

namespace latent::detail::erased {

template <Real S>
Dictionary<S> fit_dictionary(const DenseSource& x, Index atom_count, Index sparsity, const DictionaryOptions& options) {
  return with_workers(x.team(), options.run, [&](const Workers& workers) -> Dictionary<S> {
    Dictionary<double> model = detail::fit_dictionary(DenseReader(workers, x), atom_count, sparsity, options);
    return {model.atoms.cast<S>(), std::move(model.report)};
  });
}
LATENT_INSTANTIATE(fit_dictionary);

}  // namespace latent::detail::erased
