// Noisy-or networks, tones, trees and formulas.
#include <latent/local_lemma.hpp>
#include <latent/noisy_or.hpp>
#include <latent/superresolution.hpp>
#include <latent/trees.hpp>

#include "def.hpp"

namespace bindings {
namespace {

using namespace latent;

void bind_noisy_or() {
  using Net = Model<NoisyOr>;
  LATENT_DEF(gibbs_posterior, "net, evidence, options", Net, Evidence, GibbsOptions);
  LATENT_DEF(exact_posterior, "net, evidence, options", Net, Evidence, ExactOptions);
  LATENT_DEF(variational_posterior, "net, evidence, options", Net, Evidence, VariationalOptions);
  LATENT_DEF(most_probable_explanation, "net, evidence, options", Net, Evidence, ExplanationOptions);
  LATENT_DEF(log_probability, "net, active, evidence", Net, std::vector<Index>, Evidence);
  def<Net, Evidence, SparseMatrix<float>>(
      "rank_findings", "net, evidence, samples",
      []<Real S>(const NoisyOr<S>& net, const Evidence& evidence, const SparseMatrix<float>& samples) {
        return rank_findings(net, evidence, SparseMatrix<S>(samples.cast<S>()));
      });
  LATENT_DEF(sample, "model, count, run", Net, Index, Run);
  LATENT_DEF(fit_noisy_or, "findings, structure, options", DenseOrSparse, SparseMatrix<double>, NoisyOrOptions);
  LATENT_DEF(discover_noisy_or, "findings, options", DenseOrSparse, NoisyOrOptions);
  LATENT_DEF(fit_from_logs, "causes, findings, options", Csr, Csr, LogsOptions);
}

}  // namespace

void bind_others() {
  bind_noisy_or();

  using Signal = Vector<std::complex<double>>;
  LATENT_DEF(fit_sinusoids, "signal, k, options", Signal, Index, SinusoidOptions);
  LATENT_DEF(suggest_sinusoids, "signal, max_k=40, run", Signal, Index, Run);
  def<Held<Sinusoids>, Vector<double>>("Sinusoids.predict", "self, time",
                                       [](const Sinusoids& model, const Vector<double>& times) -> Signal {
                                         return times.unaryExpr([&](double time) { return model.predict(time); });
                                       });
  LATENT_DEF(fit_point_sources, "measure, d, k, options", FourierMeasurement, Index, Index, PointSourceOptions);
  LATENT_DEF(fourier_transform, "model, frequencies", Held<PointSources>, Matrix<double>);

  using Sites = Matrix<std::int8_t>;
  LATENT_DEF(encode_alignment, "sequences, alphabet=''", NamedSequences, std::string);
  LATENT_DEF(fit_latent_tree, "symbols, options", Sites, TreeOptions);
  LATENT_DEF(log_likelihood, "model, symbols, run", Held<LatentTree>, Sites, Run);
  LATENT_DEF(branch_lengths, "tree", Held<LatentTree>);
  LATENT_DEF(to_newick, "tree, names", Held<LatentTree>, std::vector<std::string>);
  LATENT_DEF(sample, "model, sites, run", Held<LatentTree>, Index, Run);

  LATENT_DEF(check_local_lemma, "formula", Held<Cnf>);
  LATENT_DEF(find_assignment, "formula, options", Held<Cnf>, ResamplingOptions);
  LATENT_DEF(sample_assignments, "formula, count, options", Held<Cnf>, Index, ResamplingOptions);
}

}  // namespace bindings
