// The extension's few entry points. `write_api.py` builds the package's functions and classes on them.
#include <nanobind/stl/vector.h>

#include <deque>
#include <map>
#include <system_error>

#include "def.hpp"

namespace bindings {
namespace {

std::deque<RecordType>& record_types() {
  static std::deque<RecordType> types;
  return types;
}

std::map<std::string, std::vector<std::string>>& enums() {
  static std::map<std::string, std::vector<std::string>> all;
  return all;
}

void* place_of(const Field& field, void* record) { return static_cast<char*>(record) + field.offset; }

nb::object get_field(const Record& record, const std::string& name) {
  const Field& field = record.type->field(name);
  return field.get(record.value, place_of(field, record.value.get()));
}

/// Arrays that view the old value, and calls that are using it, keep it.
void set_field(Record& record, const std::string& name, nb::handle value) {
  const Field& field = record.type->field(name);
  if (record.is_part && !field.is_scalar)
    throw nb::attribute_error("this is part of a result; assign a whole new part to that");
  const std::shared_ptr<void> changed = field.is_scalar ? record.value : record.type->make(record.value.get());
  Kept kept;
  field.set(value, place_of(field, changed.get()), kept);
  record.value = changed;
}

/// A struct that has one precision takes any.
Record make_record(const std::string& name, bool is_float, nb::handle values) {
  const RecordType* found = nullptr;
  for (const RecordType& type : record_types()) {
    if (type.name == name && (found == nullptr || type.is_float == is_float)) found = &type;
  }
  if (found == nullptr) latent::reject(name, " needs a later release of latent");
  Record record{found->make(nullptr), found};
  Kept kept;
  found->assign(values, record.value.get(), kept);
  return record;
}

/// Each function's name, parameters and types; each struct's fields with their types; and each enumeration's values.
nb::tuple describe() {
  nb::list all;
  for (const auto& [name, parameters, hints, result, invoke] : functions())
    all.append(nb::make_tuple(name, parameters, hints, result));
  nb::dict records;
  for (const RecordType& type : record_types()) {
    nb::dict fields;
    for (const Field& field : type.fields) fields[field.name.c_str()] = field.hint;
    records[type.name.c_str()] = fields;
  }
  nb::dict values;
  for (const auto& [name, names] : enums()) values[name.c_str()] = names;
  return nb::make_tuple(all, records, values);
}

}  // namespace

std::vector<Function>& functions() {
  static std::vector<Function> all;
  return all;
}

nb::object convert(const char* name) {
  static PyObject* module = nullptr;  // no guarded initialiser, which could deadlock with the interpreter's lock
  if (module == nullptr) module = nb::module_::import_("latent._convert").release().ptr();
  return nb::handle(module).attr(name);
}

const Field& RecordType::field(const std::string& field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  if (found == fields.end()) throw nb::type_error(latent::concat(name, " has no field ", field_name).c_str());
  return *found;
}

void RecordType::assign(nb::handle values, void* record, Kept& kept) const {
  const auto given = nb::cast<nb::dict>(convert("as_fields")(values));
  for (const auto [key, value] : given) {
    const Field& one = field(nb::cast<std::string>(key));
    try {
      if (!value.is_none()) one.set(value, place_of(one, record), kept);
    } catch (...) {
      rethrow_naming(one.name);
    }
  }
}

const RecordType& add_record_type(RecordType type) { return record_types().emplace_back(std::move(type)); }

void add_enum(const std::string& name, const std::vector<std::string_view>& values) {
  enums()[name] = {values.begin(), values.end()};
}

const Record* record_in(nb::handle object) {
  const nb::object held = nb::getattr(object, "_record", nb::none());
  return nb::isinstance<Record>(held) ? nb::inst_ptr<Record>(held) : nullptr;
}

std::string plain_name(std::string_view signature) {
  signature.remove_prefix(signature.find("T = ") + 4);
  signature = signature.substr(0, signature.find_first_of("<;]"));
  return std::string(signature.substr(signature.rfind(':') + 1));
}

void rethrow_naming(std::string_view name) {
  try {
    throw;
  } catch (const latent::InvalidInput& error) {
    latent::reject(name, ": ", error.what());
  } catch (const nb::builtin_exception& error) {
    throw nb::type_error(latent::concat(name, ": ", error.what()).c_str());
  } catch (const nb::python_error& error) {
    const std::string message = latent::concat(name, ": ", nb::str(error.value()).c_str());
    if (error.matches(PyExc_TypeError)) throw nb::type_error(message.c_str());
    if (error.matches(PyExc_ValueError)) latent::reject(message);
    throw;
  }
}

void Call::blame(std::size_t i) const {
  std::istringstream names(function_.parameters);
  std::string name;
  for (std::size_t skipped = 0; skipped <= i; ++skipped) std::getline(names >> std::ws, name, ',');
  if (name == "options" || name == "run") throw;  // its field is named already
  rethrow_naming(name.substr(0, name.find('=')));
}

void Call::watch(latent::Run& run) {
  run.progress = [this](const latent::Progress& progress) {
    // Taking the lock from a busy thread costs 5 ms, so Ctrl-C alone is looked for seldom.
    constexpr std::chrono::milliseconds patience(200);
    if (interruption_) return false;
    if (progress_.is_none() && std::chrono::steady_clock::now() - last_check_ < patience) return true;
    const nb::gil_scoped_acquire lock;
    last_check_ = std::chrono::steady_clock::now();
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return progress_.is_none() ||
             nb::cast<bool>(progress_(std::string(progress.stage), progress.done, progress.limit));
    } catch (const nb::python_error&) {
      interruption_ = std::current_exception();
      return false;
    }
  };
}

void Call::run(void (*work)(void*), void* state) {
  try {
    const nb::gil_scoped_release unlocked;
    work(state);
  } catch (...) {
    if (!interruption_) throw;
  }
  if (interruption_) std::rethrow_exception(interruption_);
}

}  // namespace bindings

NB_MODULE(_core, module) {  // NOLINT: the macro's own names
  using namespace bindings;
  nb::set_leak_warnings(false);  // results may outlive the module
  const nb::object invalid_input = nb::steal(PyErr_NewException("latent.InvalidInput", PyExc_ValueError, nullptr));
  module.attr("InvalidInput") = invalid_input;
  nb::register_exception_translator(
      [](const std::exception_ptr& error, void* type) {
        try {
          std::rethrow_exception(error);
        } catch (const latent::InvalidInput& failure) {
          PyErr_SetObject(static_cast<PyObject*>(type), text_of(failure.what()).ptr());
        } catch (const std::system_error& failure) {
          PyErr_SetObject(PyExc_OSError, text_of(failure.what()).ptr());
        }
      },
      invalid_input.inc_ref().ptr());
  nb::class_<Record>(module, "Record")
      .def_prop_ro("name", [](const Record& record) { return record.type->name; })
      .def_prop_ro("is_float", [](const Record& record) { return record.type->is_float; })
      .def("get", get_field)
      .def("set", set_field);
  module.def("make_record", make_record);
  module.def("describe", describe);
  module.def(
      "call",
      [](std::size_t number, const nb::tuple& arguments, nb::handle progress) {
        const Function& function = functions().at(number);
        Call call(function, progress);
        return function.invoke(arguments, call);
      },
      nb::arg(), nb::arg(), nb::arg().none());
  bind_counts();
  bind_rows();
  bind_others();
  bind_files();
}
