// Models of dense rows, sequences and tensors.
#include <latent/dictionary.hpp>
#include <latent/moments.hpp>
#include <latent/robust.hpp>
#include <latent/sos.hpp>
#include <latent/tensor.hpp>

#include "def.hpp"

namespace bindings {
namespace {

using namespace latent;
using Weights = Vector<double>;

void bind_moments() {
  using Mixture = Model<GaussianMixture>;
  LATENT_DEF(fit_gaussian_mixture, "x, k, options", Dense, Index, MixtureOptions);
  LATENT_DEF(compare_gaussian_mixtures, "x, options", Dense, MixtureComparisonOptions);
  LATENT_DEF(fit_two_gaussians, "x, options", Dense, MixtureOptions);
  LATENT_DEF(polish_gaussian_mixture, "x, start, options", Dense, Mixture, MixtureOptions);
  LATENT_DEF(pearson_roots, "x, weights=None, run", Dense, Weights, Run);
  LATENT_DEF(responsibilities, "model, x, run", Mixture, Dense, Run);
  LATENT_DEF(row_log_likelihoods, "model, x, run", Mixture, Dense, Run);
  LATENT_DEF(log_likelihood, "model, x, weights=None, run", Mixture, Dense, Weights, Run);
  LATENT_DEF(bic, "model, x, weights=None, run", Mixture, Dense, Weights, Run);
  LATENT_DEF(covariance_matrix, "model, j", Mixture, Index);
  LATENT_DEF(sample, "model, n, run", Mixture, Index, Run);
  LATENT_DEF(fit_multiview_mixture, "x, view_sizes, k, options", Dense, std::vector<Index>, Index, MultiviewOptions);

  LATENT_DEF(fit_hmm, "symbols, k, options", Symbols, Index, HmmOptions);
  LATENT_DEF(compare_hmms, "symbols, options", Symbols, HmmComparisonOptions);
  LATENT_DEF(polish_hmm, "symbols, start, options", Symbols, Held<Hmm>, HmmOptions);
  LATENT_DEF(log_likelihood, "model, symbols, run", Held<Hmm>, Symbols, Run);
  LATENT_DEF(state_posteriors, "model, symbols", Held<Hmm>, std::vector<int>);
  LATENT_DEF(viterbi, "model, symbols", Held<Hmm>, Symbols);
  functions().back().result = "Any";  // one path, or a list of them
  LATENT_DEF(sample, "model, length, run", Held<Hmm>, Index, Run);

  LATENT_DEF(fit_ica, "x, k, options", Dense, Index, IcaOptions);
  LATENT_DEF(infer_sources, "model, x, run", Model<IcaModel>, Dense, Run);
  def<Held<IcaReport>, std::vector<Index>>("IcaReport.could_be_gaussian", "self, source",
                                           [](const IcaReport& report, const std::vector<Index>& sources) {
                                             Vector<bool> answers(sources.size());
                                             std::ranges::transform(sources, answers.data(), [&](Index j) {
                                               require(0 <= j && j < report.kurtoses.size(), "there is no source ", j);
                                               return report.could_be_gaussian(j);
                                             });
                                             return answers;
                                           });
}

void bind_dictionaries() {
  LATENT_DEF(fit_dictionary, "x, atom_count, sparsity, options", Dense, Index, Index, DictionaryOptions);
  LATENT_DEF(sparse_encode, "x, atoms, sparsity, options", Dense, Matrix<double>, Index, EncodeOptions);
  LATENT_DEF(pairwise_start, "x, atom_count, options", Dense, Index, StartOptions);
  LATENT_DEF(correlation_graph_start, "x, atom_count, sparsity, options", Dense, Index, Index, StartOptions);
  LATENT_DEF(er_spud, "x, options", Dense, StartOptions);
  LATENT_DEF(restore_image, "image, options", Dense, RestoreOptions);
  LATENT_DEF(estimate_noise, "image", Dense);
  LATENT_DEF(cosine_atoms, "side, frequencies", Index, Index);
}

void bind_robust() {
  LATENT_DEF(robust_mean, "x, epsilon, options", Dense, double, RobustMeanOptions);
  LATENT_DEF(outlier_scores, "model, x, run", Model<RobustMean>, Dense, Run);
  LATENT_DEF(robust_covariance, "x, epsilon, options", Dense, double, RobustCovarianceOptions);
  LATENT_DEF(outlier_scores, "model, x, run", Model<RobustCovariance>, Dense, Run);
  LATENT_DEF(robust_moments, "x, epsilon, options", Dense, double, RobustMomentsOptions);
  LATENT_DEF(robust_regression, "x, y, epsilon, options", Dense, Weights, double, RegressionOptions);
  LATENT_DEF(geometric_median, "x, options", Dense, BaselineOptions);
  LATENT_DEF(lai_rao_vempala_mean, "x, epsilon, options", Dense, double, BaselineOptions);
  LATENT_DEF(sos_mean, "x, epsilon, options", Dense, double, SosMeanOptions);
  LATENT_DEF(sos_fourth_moment, "x, options", Dense, SosOptions);
  LATENT_DEF(sos_maximum, "tensor, options", DenseTensor, SosOptions);
  LATENT_DEF(sos_injective_norm, "tensor, options", DenseTensor, SosOptions);
}

void bind_tensors() {
  LATENT_DEF(fit_cp, "tensor, k, options", AnyTensor, Index, CpOptions);
  LATENT_DEF(polish_cp, "tensor, start, options", AnyTensor, Model<CpModel>, CpOptions);
  LATENT_DEF(jennrich, "tensor, k, options", AnyTensor, Index, JennrichOptions);
  LATENT_DEF(compare_ranks, "tensor, max_rank, options", AnyTensor, Index, CpOptions);
  LATENT_DEF(core_consistency, "tensor, model, missing=None, run", AnyTensor, Model<CpModel>, Missing, Run);
  LATENT_DEF(infer_scores, "model, tensor, options", Model<CpModel>, AnyTensor, ScoreOptions);
  LATENT_DEF(reconstruct, "model, run", Model<CpModel>, Run);
  LATENT_DEF(fit_symmetric_cp, "tensor, k, options", DenseTensor, Index, SymmetricCpOptions);
  LATENT_DEF(tensor_power, "tensor, k, options", DenseTensor, Index, PowerOptions);
  LATENT_DEF(as_cp, "model, order", Model<SymmetricCpModel>, Index);
}

}  // namespace

void bind_rows() {
  bind_moments();
  bind_dictionaries();
  bind_robust();
  bind_tensors();
}

}  // namespace bindings
