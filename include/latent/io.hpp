#pragma once

#include <latent/io/csv.hpp>
#include <latent/io/csv_records.hpp>
#include <latent/io/files.hpp>
#include <latent/io/ldac.hpp>
#include <latent/io/line_reader.hpp>
#include <latent/io/matrix_market.hpp>
#include <latent/io/npy.hpp>
#include <latent/io/npy_header.hpp>
#include <latent/io/sparse_builder.hpp>
#include <latent/io/table_layout.hpp>
#include <latent/io/tns.hpp>
#include <latent/io/uci.hpp>
#include <latent/io/vocabulary.hpp>
#include <latent/io/write_csv.hpp>
#include <latent/io/write_matrix_market.hpp>
