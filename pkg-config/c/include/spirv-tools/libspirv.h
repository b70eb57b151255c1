// spvlab's C library, which has the interface of SPIRV-Tools'. SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from src/c by `UPDATE_EXPECT=1 cargo test --lib header`.
//
// A pointer must be null or valid. A function that destroys or sets something does nothing with a null object.
// Where `diagnostic` is not null, a failure stores its first error there, and a success stores null.
// Any number of threads may call at once, and may share an object while none of them changes it.
// A callback must return: it must not throw, or call longjmp.

#ifndef INCLUDE_SPIRV_TOOLS_LIBSPIRV_H_
#define INCLUDE_SPIRV_TOOLS_LIBSPIRV_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The specification's universal limit on a module's id bound.
static const uint32_t kDefaultMaxIdBound = 0x3FFFFF;

// How a call ended. Errors are negative.
typedef enum spv_result_t {
  SPV_SUCCESS = 0,
  SPV_UNSUPPORTED = 1,
  SPV_END_OF_STREAM = 2,
  SPV_WARNING = 3,
  SPV_FAILED_MATCH = 4,
  // For a callback of `spvBinaryParse` that has seen enough.
  SPV_REQUESTED_TERMINATION = 5,
  SPV_ERROR_INTERNAL = -1,
  SPV_ERROR_OUT_OF_MEMORY = -2,
  SPV_ERROR_INVALID_POINTER = -3,
  SPV_ERROR_INVALID_BINARY = -4,
  SPV_ERROR_INVALID_TEXT = -5,
  SPV_ERROR_INVALID_TABLE = -6,
  SPV_ERROR_INVALID_VALUE = -7,
  SPV_ERROR_INVALID_DIAGNOSTIC = -8,
  SPV_ERROR_INVALID_LOOKUP = -9,
  SPV_ERROR_INVALID_ID = -10,
  SPV_ERROR_INVALID_CFG = -11,
  SPV_ERROR_INVALID_LAYOUT = -12,
  SPV_ERROR_INVALID_CAPABILITY = -13,
  SPV_ERROR_INVALID_DATA = -14,
  SPV_ERROR_MISSING_EXTENSION = -15,
  SPV_ERROR_WRONG_VERSION = -16,
  SPV_ERROR_FNVAR = -17,
} spv_result_t;

// Where a module is meant to run. `SPV_ENV_WEBGPU_0` and `SPV_ENV_MAX` stand for no environment.
typedef enum spv_target_env {
  SPV_ENV_UNIVERSAL_1_0,
  SPV_ENV_VULKAN_1_0,
  SPV_ENV_UNIVERSAL_1_1,
  SPV_ENV_OPENCL_2_1,
  SPV_ENV_OPENCL_2_2,
  SPV_ENV_OPENGL_4_0,
  SPV_ENV_OPENGL_4_1,
  SPV_ENV_OPENGL_4_2,
  SPV_ENV_OPENGL_4_3,
  SPV_ENV_OPENGL_4_5,
  SPV_ENV_UNIVERSAL_1_2,
  SPV_ENV_OPENCL_1_2,
  SPV_ENV_OPENCL_EMBEDDED_1_2,
  SPV_ENV_OPENCL_2_0,
  SPV_ENV_OPENCL_EMBEDDED_2_0,
  SPV_ENV_OPENCL_EMBEDDED_2_1,
  SPV_ENV_OPENCL_EMBEDDED_2_2,
  SPV_ENV_UNIVERSAL_1_3,
  SPV_ENV_VULKAN_1_1,
  SPV_ENV_WEBGPU_0,
  SPV_ENV_UNIVERSAL_1_4,
  SPV_ENV_VULKAN_1_1_SPIRV_1_4,
  SPV_ENV_UNIVERSAL_1_5,
  SPV_ENV_VULKAN_1_2,
  SPV_ENV_UNIVERSAL_1_6,
  SPV_ENV_VULKAN_1_3,
  SPV_ENV_VULKAN_1_4,
  SPV_ENV_MAX,
} spv_target_env;

// What an operand is. `spvBinaryParse` never gives an optional or a variable type.
typedef enum spv_operand_type_t {
  SPV_OPERAND_TYPE_NONE,
  SPV_OPERAND_TYPE_ID,
  SPV_OPERAND_TYPE_TYPE_ID,
  SPV_OPERAND_TYPE_RESULT_ID,
  SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID,
  SPV_OPERAND_TYPE_SCOPE_ID,
  SPV_OPERAND_TYPE_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_EXTENSION_INSTRUCTION_NUMBER,
  SPV_OPERAND_TYPE_SPEC_CONSTANT_OP_NUMBER,
  SPV_OPERAND_TYPE_TYPED_LITERAL_NUMBER,
  SPV_OPERAND_TYPE_LITERAL_FLOAT,
  SPV_OPERAND_TYPE_LITERAL_STRING,
  SPV_OPERAND_TYPE_SOURCE_LANGUAGE,
  SPV_OPERAND_TYPE_EXECUTION_MODEL,
  SPV_OPERAND_TYPE_ADDRESSING_MODEL,
  SPV_OPERAND_TYPE_MEMORY_MODEL,
  SPV_OPERAND_TYPE_EXECUTION_MODE,
  SPV_OPERAND_TYPE_STORAGE_CLASS,
  SPV_OPERAND_TYPE_DIMENSIONALITY,
  SPV_OPERAND_TYPE_SAMPLER_ADDRESSING_MODE,
  SPV_OPERAND_TYPE_SAMPLER_FILTER_MODE,
  SPV_OPERAND_TYPE_SAMPLER_IMAGE_FORMAT,
  SPV_OPERAND_TYPE_IMAGE_CHANNEL_ORDER,
  SPV_OPERAND_TYPE_IMAGE_CHANNEL_DATA_TYPE,
  SPV_OPERAND_TYPE_FP_ROUNDING_MODE,
  SPV_OPERAND_TYPE_LINKAGE_TYPE,
  SPV_OPERAND_TYPE_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_FUNCTION_PARAMETER_ATTRIBUTE,
  SPV_OPERAND_TYPE_DECORATION,
  SPV_OPERAND_TYPE_BUILT_IN,
  SPV_OPERAND_TYPE_GROUP_OPERATION,
  SPV_OPERAND_TYPE_KERNEL_ENQ_FLAGS,
  SPV_OPERAND_TYPE_KERNEL_PROFILING_INFO,
  SPV_OPERAND_TYPE_CAPABILITY,
  SPV_OPERAND_TYPE_FPENCODING,
  SPV_OPERAND_TYPE_IMAGE,
  SPV_OPERAND_TYPE_FP_FAST_MATH_MODE,
  SPV_OPERAND_TYPE_SELECTION_CONTROL,
  SPV_OPERAND_TYPE_LOOP_CONTROL,
  SPV_OPERAND_TYPE_FUNCTION_CONTROL,
  SPV_OPERAND_TYPE_MEMORY_ACCESS,
  SPV_OPERAND_TYPE_FRAGMENT_SHADING_RATE,
  SPV_OPERAND_TYPE_OPTIONAL_ID,
  SPV_OPERAND_TYPE_OPTIONAL_IMAGE,
  SPV_OPERAND_TYPE_OPTIONAL_MEMORY_ACCESS,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_NUMBER,
  SPV_OPERAND_TYPE_OPTIONAL_TYPED_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_STRING,
  SPV_OPERAND_TYPE_OPTIONAL_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_OPTIONAL_CIV,
  SPV_OPERAND_TYPE_OPTIONAL_FPENCODING,
  SPV_OPERAND_TYPE_VARIABLE_ID,
  SPV_OPERAND_TYPE_VARIABLE_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_VARIABLE_LITERAL_INTEGER_ID,
  SPV_OPERAND_TYPE_VARIABLE_ID_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_IMPORTED_ENTITY,
  SPV_OPERAND_TYPE_FPDENORM_MODE,
  SPV_OPERAND_TYPE_FPOPERATION_MODE,
  SPV_OPERAND_TYPE_QUANTIZATION_MODES,
  SPV_OPERAND_TYPE_OVERFLOW_MODES,
  SPV_OPERAND_TYPE_RAY_FLAGS,
  SPV_OPERAND_TYPE_RAY_QUERY_INTERSECTION,
  SPV_OPERAND_TYPE_RAY_QUERY_COMMITTED_INTERSECTION_TYPE,
  SPV_OPERAND_TYPE_RAY_QUERY_CANDIDATE_INTERSECTION_TYPE,
  SPV_OPERAND_TYPE_PACKED_VECTOR_FORMAT,
  SPV_OPERAND_TYPE_OPTIONAL_PACKED_VECTOR_FORMAT,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_COOPERATIVE_MATRIX_OPERANDS,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_LAYOUT,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_USE,
  SPV_OPERAND_TYPE_INITIALIZATION_MODE_QUALIFIER,
  SPV_OPERAND_TYPE_HOST_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_LOAD_CACHE_CONTROL,
  SPV_OPERAND_TYPE_STORE_CACHE_CONTROL,
  SPV_OPERAND_TYPE_NAMED_MAXIMUM_NUMBER_OF_REGISTERS,
  SPV_OPERAND_TYPE_RAW_ACCESS_CHAIN_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_RAW_ACCESS_CHAIN_OPERANDS,
  SPV_OPERAND_TYPE_TENSOR_CLAMP_MODE,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_REDUCE,
  SPV_OPERAND_TYPE_TENSOR_ADDRESSING_OPERANDS,
  SPV_OPERAND_TYPE_MATRIX_MULTIPLY_ACCUMULATE_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_MATRIX_MULTIPLY_ACCUMULATE_OPERANDS,
  SPV_OPERAND_TYPE_COOPERATIVE_VECTOR_MATRIX_LAYOUT,
  SPV_OPERAND_TYPE_COMPONENT_TYPE,
  SPV_OPERAND_TYPE_KERNEL_PROPERTY_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_BUILD_IDENTIFIER_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_IMPORTED_ENTITY,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_TENSOR_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_TENSOR_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_CAPABILITY,
  SPV_OPERAND_TYPE_VARIABLE_CAPABILITY,
  SPV_OPERAND_TYPE_GATHER_MODES,
  SPV_OPERAND_TYPE_NUM_OPERAND_TYPES,
} spv_operand_type_t;

// How much a message matters. None ends the program.
typedef enum spv_message_level_t {
  SPV_MSG_FATAL,
  // A bug in spvlab.
  SPV_MSG_INTERNAL_ERROR,
  SPV_MSG_ERROR,
  SPV_MSG_WARNING,
  SPV_MSG_INFO,
  SPV_MSG_DEBUG,
} spv_message_level_t;

// The byte order that a binary is stored in.
typedef enum spv_endianness_t {
  SPV_ENDIANNESS_LITTLE,
  SPV_ENDIANNESS_BIG,
} spv_endianness_t;

// An extended instruction set.
typedef enum spv_ext_inst_type_t {
  SPV_EXT_INST_TYPE_NONE,
  SPV_EXT_INST_TYPE_GLSL_STD_450,
  SPV_EXT_INST_TYPE_OPENCL_STD,
  SPV_EXT_INST_TYPE_SPV_AMD_SHADER_EXPLICIT_VERTEX_PARAMETER,
  SPV_EXT_INST_TYPE_SPV_AMD_SHADER_TRINARY_MINMAX,
  SPV_EXT_INST_TYPE_SPV_AMD_GCN_SHADER,
  SPV_EXT_INST_TYPE_SPV_AMD_SHADER_BALLOT,
  SPV_EXT_INST_TYPE_DEBUGINFO,
  SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100,
  SPV_EXT_INST_TYPE_NONSEMANTIC_CLSPVREFLECTION,
  SPV_EXT_INST_TYPE_NONSEMANTIC_GRAPH_DEBUGINFO,
  SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100,
  SPV_EXT_INST_TYPE_NONSEMANTIC_VKSPREFLECTION,
  SPV_EXT_INST_TYPE_TOSA_001000_1,
  SPV_EXT_INST_TYPE_ARM_MOTION_ENGINE_100,
  SPV_EXT_INST_TYPE_ARM_EXPERIMENTAL_ML_OPERATIONS,
  SPV_EXT_INST_TYPE_NONSEMANTIC_DEBUGPRINTF,
  SPV_EXT_INST_TYPE_NONSEMANTIC_UNKNOWN,
} spv_ext_inst_type_t;

// What sort of number a literal is.
typedef enum spv_number_kind_t {
  SPV_NUMBER_NONE,
  SPV_NUMBER_UNSIGNED_INT,
  SPV_NUMBER_SIGNED_INT,
  SPV_NUMBER_FLOATING,
} spv_number_kind_t;

// The encoding that a float type names. One that names none is IEEE 754, and has `SPV_FP_ENCODING_UNKNOWN`.
typedef enum spv_fp_encoding_t {
  SPV_FP_ENCODING_UNKNOWN,
  SPV_FP_ENCODING_IEEE754_BINARY16,
  SPV_FP_ENCODING_IEEE754_BINARY32,
  SPV_FP_ENCODING_IEEE754_BINARY64,
  SPV_FP_ENCODING_BFLOAT16,
  SPV_FP_ENCODING_FLOAT8_E4M3,
  SPV_FP_ENCODING_FLOAT8_E5M2,
  SPV_FP_ENCODING_FLOAT6_E2M3,
  SPV_FP_ENCODING_FLOAT6_E3M2,
  SPV_FP_ENCODING_FLOAT4_E2M1,
  SPV_FP_ENCODING_FLOAT8_UNSIGNED_E8M0,
  SPV_FP_ENCODING_MXINT8,
} spv_fp_encoding_t;

// One of the specification's universal limits.
typedef enum spv_validator_limit {
  spv_validator_limit_max_struct_members,
  spv_validator_limit_max_struct_depth,
  spv_validator_limit_max_local_variables,
  spv_validator_limit_max_global_variables,
  spv_validator_limit_max_switch_branches,
  spv_validator_limit_max_function_args,
  spv_validator_limit_max_control_flow_nesting_depth,
  spv_validator_limit_max_access_chain_indexes,
  spv_validator_limit_max_id_bound,
} spv_validator_limit;

// Bits for the `options` of `spvBinaryToText`.
typedef enum spv_binary_to_text_options_t {
  SPV_BINARY_TO_TEXT_OPTION_NONE = (1 << 0),
  // Writes the text to standard output, and stores none.
  SPV_BINARY_TO_TEXT_OPTION_PRINT = (1 << 1),
  // Adds a terminal's colour codes.
  SPV_BINARY_TO_TEXT_OPTION_COLOR = (1 << 2),
  // Lines the opcodes up in a column.
  SPV_BINARY_TO_TEXT_OPTION_INDENT = (1 << 3),
  // Adds each instruction's byte offset.
  SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET = (1 << 4),
  // Leaves out the comments that describe the header.
  SPV_BINARY_TO_TEXT_OPTION_NO_HEADER = (1 << 5),
  // Writes `%float`, not `%6`.
  SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES = (1 << 6),
  // Adds section headings, and each id's decorations.
  SPV_BINARY_TO_TEXT_OPTION_COMMENT = (1 << 7),
  // Indents each block by its depth in structured control flow.
  SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT = (1 << 8),
  // Prints blocks in the order of structured control flow.
  SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS = (1 << 9),
  // Prints an instruction that the grammar lacks as `OpUnknown`; otherwise it is an error.
  SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES = (1 << 10),
} spv_binary_to_text_options_t;

// Bits for the `options` of `spvTextToBinaryWithOptions`.
typedef enum spv_text_to_binary_options_t {
  SPV_TEXT_TO_BINARY_OPTION_NONE = (1 << 0),
  // Gives `%7` the id 7; named ids fill the gaps.
  SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS = (1 << 1),
} spv_text_to_binary_options_t;

// The environment to assemble and validate for.
typedef struct spv_context_t spv_context_t;

// What holds for a run, whatever its passes.
typedef struct spv_optimizer_options_t spv_optimizer_options_t;

// A list of passes. It can be run any number of times, and on several threads at once.
typedef struct spv_optimizer_t spv_optimizer_t;

// Which rules to relax, and what the limits are.
typedef struct spv_validator_options_t spv_validator_options_t;

// A module's words. Free one that the library made with `spvBinaryDestroy`.
typedef struct spv_binary_t {
  uint32_t *code;
  size_t wordCount;
} spv_binary_t;

// Where a fault is. In text, all three count from zero, and `column` and `index` count bytes. In a binary, `index`
// is the instruction's number from one, or zero for the module as a whole.
typedef struct spv_position_t {
  size_t line;
  size_t column;
  size_t index;
} spv_position_t;

// Why a call failed. Free it with `spvDiagnosticDestroy`.
typedef struct spv_diagnostic_t {
  struct spv_position_t position;
  // The message. Its first line ends with the rule's stable code, in brackets.
  char *error;
  // Whether `position` is in text.
  bool isTextSource;
} spv_diagnostic_t;

// Is given each error and warning, on the thread that made the call. `source` is empty, and the pointers last until it
// returns.
typedef void (*spv_message_consumer)(enum spv_message_level_t level,
                                     const char *source,
                                     const struct spv_position_t *position,
                                     const char *message);

// Is given a module's header.
typedef enum spv_result_t (*spv_parsed_header_fn_t)(void *user_data,
                                                    enum spv_endianness_t endianness,
                                                    uint32_t magic,
                                                    uint32_t version,
                                                    uint32_t generator,
                                                    uint32_t id_bound,
                                                    uint32_t reserved);

// Where an operand is among its instruction's words, and what it is.
typedef struct spv_parsed_operand_t {
  uint16_t offset;
  uint16_t num_words;
  enum spv_operand_type_t type;
  enum spv_number_kind_t number_kind;
  // Zero unless it is a number.
  uint32_t number_bit_width;
  enum spv_fp_encoding_t fp_encoding;
} spv_parsed_operand_t;

// An instruction. It and its arrays last until the callback returns.
typedef struct spv_parsed_instruction_t {
  // From the opcode on, in native byte order.
  const uint32_t *words;
  uint16_t num_words;
  uint16_t opcode;
  // The set, if this is an extended instruction.
  enum spv_ext_inst_type_t ext_inst_type;
  // Zero if it has no result type.
  uint32_t type_id;
  // Zero if it has no result.
  uint32_t result_id;
  // The result type and the result are among them.
  const struct spv_parsed_operand_t *operands;
  uint16_t num_operands;
} spv_parsed_instruction_t;

// Is given one instruction.
typedef enum spv_result_t (*spv_parsed_instruction_fn_t)(void *user_data,
                                                         const struct spv_parsed_instruction_t *instruction);

// A disassembly. Free it with `spvTextDestroy`.
typedef struct spv_text_t {
  const char *str;
  // In bytes, without the NUL that follows.
  size_t length;
} spv_text_t;

// A module's words, to be read only.
typedef struct spv_const_binary_t {
  const uint32_t *code;
  size_t wordCount;
} spv_const_binary_t;

typedef struct spv_binary_t *spv_binary;

typedef struct spv_const_binary_t *spv_const_binary;

typedef const struct spv_context_t *spv_const_context;

typedef const struct spv_optimizer_options_t *spv_const_optimizer_options;

typedef const struct spv_validator_options_t *spv_const_validator_options;

typedef struct spv_context_t *spv_context;

typedef struct spv_diagnostic_t *spv_diagnostic;

typedef struct spv_optimizer_options_t *spv_optimizer_options;

// The five words of a module's header.
typedef struct spv_parsed_header_t {
  uint32_t magic;
  uint32_t version;
  uint32_t generator;
  uint32_t bound;
  uint32_t reserved;
} spv_parsed_header_t;

typedef struct spv_position_t *spv_position;

typedef struct spv_text_t *spv_text;

typedef struct spv_validator_options_t *spv_validator_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Frees a binary.
void spvBinaryDestroy(struct spv_binary_t *binary);

// Makes a diagnostic that holds a copy of `message`.
struct spv_diagnostic_t *spvDiagnosticCreate(const struct spv_position_t *position, const char *message);

// Frees a diagnostic.
void spvDiagnosticDestroy(struct spv_diagnostic_t *diagnostic);

// Writes a diagnostic to standard error, after its position.
enum spv_result_t spvDiagnosticPrint(const struct spv_diagnostic_t *diagnostic);

// Such as "SPIR-V 1.3 for Vulkan 1.1"; empty if `env` is no environment.
const char *spvTargetEnvDescription(enum spv_target_env env);

// Finds the environment that has a name such as "vulkan1.3". If there is none, it stores `SPV_ENV_UNIVERSAL_1_0` and
// returns false.
bool spvParseTargetEnv(const char *name, enum spv_target_env *env);

// Finds the oldest Vulkan environment that has both versions, and returns whether there is one. `vulkan_version` is
// what `VK_MAKE_API_VERSION` gives, and `spirv_version` is the second word of a module.
bool spvParseVulkanEnv(uint32_t vulkan_version, uint32_t spirv_version, enum spv_target_env *env);

// Makes a context; null if `env` is no environment.
struct spv_context_t *spvContextCreate(enum spv_target_env env);

// Frees a context. What was made with it stays valid.
void spvContextDestroy(struct spv_context_t *context);

// spvlab's version, such as "0.1.0".
const char *spvSoftwareVersionString(void);

// The library's name and version, and the release of SPIRV-Tools whose interface it has.
const char *spvSoftwareVersionDetailsString(void);

// Whether a parsed operand can have this type.
bool spvOperandIsConcrete(enum spv_operand_type_t operand_type);

// Whether a parsed operand can have this type, and is then a set of bits.
bool spvOperandIsConcreteMask(enum spv_operand_type_t operand_type);

// Makes options that validate, and preserve nothing that is unused.
struct spv_optimizer_options_t *spvOptimizerOptionsCreate(void);

// Frees the options.
void spvOptimizerOptionsDestroy(struct spv_optimizer_options_t *options);

// Whether the input and the output are validated.
void spvOptimizerOptionsSetRunValidator(struct spv_optimizer_options_t *options, bool on);

// Validates with a copy of `validator`.
void spvOptimizerOptionsSetValidatorOptions(struct spv_optimizer_options_t *options,
                                            const struct spv_validator_options_t *validator);

// A run fails if it would raise the module's id bound past `bound`.
void spvOptimizerOptionsSetMaxIdBound(struct spv_optimizer_options_t *options, uint32_t bound);

// Keeps unused variables that have a descriptor set or a binding.
void spvOptimizerOptionsSetPreserveBindings(struct spv_optimizer_options_t *options, bool on);

// Keeps unused specialization constants.
void spvOptimizerOptionsSetPreserveSpecConstants(struct spv_optimizer_options_t *options, bool on);

// Makes an optimizer that has no passes; null if `env` is no environment.
struct spv_optimizer_t *spvOptimizerCreate(enum spv_target_env env);

// Frees an optimizer.
void spvOptimizerDestroy(struct spv_optimizer_t *optimizer);

// Says where messages go. With no consumer, they go nowhere.
void spvOptimizerSetMessageConsumer(struct spv_optimizer_t *optimizer, spv_message_consumer consumer);

// Adds the passes of `--legalize-hlsl`.
void spvOptimizerRegisterLegalizationPasses(struct spv_optimizer_t *optimizer);

// Adds the passes of `-O`.
void spvOptimizerRegisterPerformancePasses(struct spv_optimizer_t *optimizer);

// Adds the passes of `-Os`.
void spvOptimizerRegisterSizePasses(struct spv_optimizer_t *optimizer);

// Adds what a flag of `spvlab opt` asks for: a pass as `--name` or `--name=value`, a level, `--fp`, `--goal` or
// `--disable`. For any other flag it tells the consumer why not, and returns false.
bool spvOptimizerRegisterPassFromFlag(struct spv_optimizer_t *optimizer, const char *flag);

// `spvOptimizerRegisterPassFromFlag` for each flag, up to the first that it refuses.
bool spvOptimizerRegisterPassesFromFlags(struct spv_optimizer_t *optimizer, const char **flags, size_t flag_count);

// `spvOptimizerRegisterPassesFromFlags`; and all of the optimizer's passes then keep the unused variables that an entry
// point lists.
bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(struct spv_optimizer_t *optimizer,
                                                                    const char **flags,
                                                                    size_t flag_count);

// Validates a module, and runs the passes on it. Null `options` are the default ones. Any failure gives
// `SPV_ERROR_INTERNAL`, and the consumer is told why.
enum spv_result_t spvOptimizerRun(const struct spv_optimizer_t *optimizer,
                                  const uint32_t *binary,
                                  size_t word_count,
                                  struct spv_binary_t **optimized_binary,
                                  const struct spv_optimizer_options_t *options);

// Gives the header to `on_header`, and then each instruction to `on_instruction`, up to the first that is malformed.
// Either may be null. One that returns anything but `SPV_SUCCESS` ends the parse with that result, and no diagnostic.
enum spv_result_t spvBinaryParse(const struct spv_context_t *context,
                                 void *user_data,
                                 const uint32_t *binary,
                                 size_t word_count,
                                 spv_parsed_header_fn_t on_header,
                                 spv_parsed_instruction_fn_t on_instruction,
                                 struct spv_diagnostic_t **diagnostic);

// Assembles `length` bytes of text, or those before a NUL. The module gets the newest version that the context's
// environment takes, and is not validated.
enum spv_result_t spvTextToBinary(const struct spv_context_t *context,
                                  const char *text,
                                  size_t length,
                                  struct spv_binary_t **binary,
                                  struct spv_diagnostic_t **diagnostic);

// `spvTextToBinary`, with bits of `spv_text_to_binary_options_t`.
enum spv_result_t spvTextToBinaryWithOptions(const struct spv_context_t *context,
                                             const char *text,
                                             size_t length,
                                             uint32_t options,
                                             struct spv_binary_t **binary,
                                             struct spv_diagnostic_t **diagnostic);

// Disassembles a module of either byte order. `options` holds bits of `spv_binary_to_text_options_t`.
enum spv_result_t spvBinaryToText(const struct spv_context_t *context,
                                  const uint32_t *binary,
                                  size_t word_count,
                                  uint32_t options,
                                  struct spv_text_t **text,
                                  struct spv_diagnostic_t **diagnostic);

// Frees a disassembly.
void spvTextDestroy(struct spv_text_t *text);

// An instruction's name without its `Op`, or "unknown".
const char *spvOpcodeString(uint32_t opcode);

// Checks a module against the specification, and against the context's environment.
enum spv_result_t spvValidate(const struct spv_context_t *context,
                              const struct spv_const_binary_t *binary,
                              struct spv_diagnostic_t **diagnostic);

// `spvValidate`, for an array of words.
enum spv_result_t spvValidateBinary(const struct spv_context_t *context,
                                    const uint32_t *binary,
                                    size_t word_count,
                                    struct spv_diagnostic_t **diagnostic);

// `spvValidate`, with options.
enum spv_result_t spvValidateWithOptions(const struct spv_context_t *context,
                                         const struct spv_validator_options_t *options,
                                         const struct spv_const_binary_t *binary,
                                         struct spv_diagnostic_t **diagnostic);

// Makes options that relax nothing.
struct spv_validator_options_t *spvValidatorOptionsCreate(void);

// Frees the options.
void spvValidatorOptionsDestroy(struct spv_validator_options_t *options);

// Replaces a limit.
void spvValidatorOptionsSetUniversalLimit(struct spv_validator_options_t *options,
                                          enum spv_validator_limit limit,
                                          uint32_t value);

// Whether messages call an id `%float`, and not `%6`. On by default.
void spvValidatorOptionsSetFriendlyNames(struct spv_validator_options_t *options, bool on);

// Lets a struct be stored as another with the same members and layout.
void spvValidatorOptionsSetRelaxStoreStruct(struct spv_validator_options_t *options, bool on);

// Lets variables hold, and functions return, logical pointers.
void spvValidatorOptionsSetRelaxLogicalPointer(struct spv_validator_options_t *options, bool on);

// Accepts what HLSL front ends emit and legalization removes. It sets the relaxing of logical pointers too.
void spvValidatorOptionsSetBeforeHlslLegalization(struct spv_validator_options_t *options, bool on);

// Uses the rules of VK_KHR_relaxed_block_layout, as Vulkan 1.1 and later do anyway.
void spvValidatorOptionsSetRelaxBlockLayout(struct spv_validator_options_t *options, bool on);

// Lets uniform buffers be laid out as storage buffers are.
void spvValidatorOptionsSetUniformBufferStandardLayout(struct spv_validator_options_t *options, bool on);

// Uses the rules of VK_EXT_scalar_block_layout for buffers and push constants.
void spvValidatorOptionsSetScalarBlockLayout(struct spv_validator_options_t *options, bool on);

// Uses the scalar rules for Workgroup blocks.
void spvValidatorOptionsSetWorkgroupScalarBlockLayout(struct spv_validator_options_t *options, bool on);

// Leaves offsets and strides unchecked.
void spvValidatorOptionsSetSkipBlockLayout(struct spv_validator_options_t *options, bool on);

// Accepts LocalSizeId in any environment.
void spvValidatorOptionsSetAllowLocalSizeId(struct spv_validator_options_t *options, bool on);

// Accepts the Offset image operand in any environment.
void spvValidatorOptionsSetAllowOffsetTextureOperand(struct spv_validator_options_t *options, bool on);

// Accepts bit-field operations of any width in Vulkan.
void spvValidatorOptionsSetAllowVulkan32BitBitwise(struct spv_validator_options_t *options, bool on);

// Gives the size and alignment, in bytes, of a buffer or acceleration structure descriptor in a heap.
void spvValidatorOptionsSetBufferDescriptorLayout(struct spv_validator_options_t *options,
                                                  uint32_t size,
                                                  uint32_t alignment);

// Gives the size and alignment, in bytes, of an image descriptor in a heap.
void spvValidatorOptionsSetImageDescriptorLayout(struct spv_validator_options_t *options,
                                                 uint32_t size,
                                                 uint32_t alignment);

// Gives the size and alignment, in bytes, of a sampler descriptor in a heap.
void spvValidatorOptionsSetSamplerDescriptorLayout(struct spv_validator_options_t *options,
                                                   uint32_t size,
                                                   uint32_t alignment);

// Gives the size and alignment, in bytes, of a tensor descriptor in a heap.
void spvValidatorOptionsSetTensorDescriptorLayout(struct spv_validator_options_t *options,
                                                  uint32_t size,
                                                  uint32_t alignment);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* INCLUDE_SPIRV_TOOLS_LIBSPIRV_H_ */
