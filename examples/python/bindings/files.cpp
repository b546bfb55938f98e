// Saving and loading models, and reading data.
#include <latent/communities/files.hpp>
#include <latent/completion/files.hpp>
#include <latent/dictionary/files.hpp>
#include <latent/embeddings/files.hpp>
#include <latent/io.hpp>
#include <latent/layered/files.hpp>
#include <latent/moments/files.hpp>
#include <latent/nmf/files.hpp>
#include <latent/noisy_or/network_files.hpp>
#include <latent/probability/files.hpp>
#include <latent/robust/files.hpp>
#include <latent/superresolution/files.hpp>
#include <latent/tensor/files.hpp>
#include <latent/topics/topic_files.hpp>
#include <latent/trees/files.hpp>

#include "def.hpp"

namespace bindings {
namespace {

using namespace latent;
using Path = std::filesystem::path;

/// The two released formats have calls of their own.
template <class T>
std::optional<bool> save_any(const Path& folder, const T& model) {
  if constexpr (SavedModel<T>) {
    save_model(folder, model);
  } else if constexpr (is_a<T, TopicModel>) {
    save_topics(folder, model);
  } else {
    save_noisy_or(folder, model);
  }
  return {};
}

template <class T>
T load_any(const Path& folder) {
  using S = std::conditional_t<in_float<T>, float, double>;
  if constexpr (SavedModel<T>) {
    return load_model<T>(folder);
  } else if constexpr (is_a<T, TopicModel>) {
    return load_topics<S>(folder);
  } else {
    return load_noisy_or<S>(folder);
  }
}

/// `write_api.py` joins the loaders of the two precisions, and picks the one that the folder was saved in.
template <class Kind>
void bind_folder(const std::string& name) {
  using T = typename Usual<Kind>::Type;
  def<Path, Kind>("save_" + name, "folder, model",
                  [](const Path& folder, const auto& model) { return save_any(folder, model); });
  functions().back().result = "None";
  def<Path>("load_" + name, "folder", [](const Path& folder) { return load_any<T>(folder); });
  if constexpr (std::variant_size_v<Kind> == 2)
    def<Path>("load_" + name, "folder", [](const Path& folder) { return load_any<typename InFloat<T>::Type>(folder); });
}

template <class... Kinds>
void bind_folders() {
  (bind_folder<Kinds>(std::string(Usual<Kinds>::Type::model_kind)), ...);
}

}  // namespace

void bind_files() {
  bind_folder<Model<TopicModel>>("topics");
  bind_folder<Model<NoisyOr>>("noisy_or");
  bind_folders<Model<NmfModel>, Model<CpModel>, Model<SymmetricCpModel>, Model<GaussianMixture>, Held<Hmm>,
               Model<IcaModel>, Model<MultiviewMixture>, Model<Dictionary>, Model<RobustMean>, Model<RobustCovariance>,
               Model<RobustRegression>, Model<CompletedMatrix>, Held<Communities>, Model<Memberships>, Held<Sinusoids>,
               Held<PointSources>, Model<ProbabilityMatrix>, Held<LatentTree>, Model<WordVectors>, Held<LayeredNet>>();

  LATENT_DEF(read_fasta, "path", Path);
  LATENT_DEF(read_dimacs, "path", Path);
  def<Path, CsvOptions>("read_table", "path, options",
                        [](const Path& path, const CsvOptions& options) { return read_table<double>(path, options); });
  def<Path>("read_uci", "path", [](const Path& path) { return read_uci<double>(path); });
  def<Path, Index>("read_ldac", "path, words=0",
                   [](const Path& path, Index words) { return read_ldac<double>(path, words); });
}

}  // namespace bindings
