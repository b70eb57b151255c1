// Prints what the C interface answers, leaving out all wording, so that two libraries can be compared.
// With no arguments it asks its own questions, whose answers are in verdicts.txt. Otherwise it asks about these files
// of assembly, each after the name of its environment.
#include <pthread.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

#define COMPUTE \
  "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1 "
#define TYPES \
  "%void = OpTypeVoid %fn = OpTypeFunction %void %float = OpTypeFloat 32 %uint = OpTypeInt 32 0 " \
  "%one = OpConstant %uint 1 "
#define MAIN(body) "%main = OpFunction %void None %fn %entry = OpLabel " body " OpReturn OpFunctionEnd"

// Nothing in it is used.
static const char SHADER[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\" %input "
    "OpName %sampler \"sampler\" OpDecorate %input Location 0 OpDecorate %size SpecId 3 "
    "OpDecorate %sampler DescriptorSet 0 OpDecorate %sampler Binding 0 " TYPES
    "%size = OpSpecConstant %uint 4 %S = OpTypeSampler %pS = OpTypePointer UniformConstant %S "
    "%sampler = OpVariable %pS UniformConstant %pI = OpTypePointer Input %float %input = OpVariable %pI Input " MAIN(
        "%sum = OpIAdd %uint %one %one");

// Only the scalar layout lets its vector start at byte 8.
static const char PACKED[] =
    "OpCapability Shader " COMPUTE
    "OpDecorate %B Block OpMemberDecorate %B 0 Offset 0 OpMemberDecorate %B 1 Offset 8 "
    "OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 0 " TYPES
    "%v3 = OpTypeVector %float 3 %B = OpTypeStruct %float %v3 %pB = OpTypePointer Uniform %B "
    "%b = OpVariable %pB Uniform " MAIN("");

// It keeps a pointer in a variable, as HLSL front ends do.
static const char ILLEGAL[] =
    "OpCapability Shader " COMPUTE TYPES
    "%p = OpTypePointer Workgroup %uint %pp = OpTypePointer Function %p %shared = OpVariable %p Workgroup " MAIN(
        "%alias = OpVariable %pp Function OpStore %alias %shared");

// One of each sort of operand. It is not valid.
static const char OPERANDS[] =
    "%glsl = OpExtInstImport \"GLSL.std.450\" %other = OpExtInstImport \"NonSemantic.Other\" "
    "%long = OpTypeInt 64 1 %brain = OpTypeFloat 16 BFloat16KHR %a = OpConstant %long -2 %b = OpConstant %brain 1 "
    "%c = OpSpecConstantOp %long IAdd %a %a %d = OpExtInst %long %glsl SAbs %a %e = OpExtInst %long %other 3 %a "
    "OpSwitch %a %b 7 %c %f = OpLoad %long %a Volatile|Aligned 4 OpDecorate %a FPMaxErrorDecorationINTEL 1.5 "
    "OpControlBarrier %a %a %a";

static spv_context vulkan;

static uint32_t hash(uint32_t so_far, const void *data, size_t size) {
  for (size_t at = 0; at < size; at++) so_far = (so_far ^ ((const unsigned char *)data)[at]) * 16777619u;
  return so_far;
}

static spv_binary assemble(const char *text) {
  spv_binary binary = NULL;
  if (spvTextToBinary(vulkan, text, strlen(text), &binary, NULL) != SPV_SUCCESS) abort();
  return binary;
}

// Prints a result, with its diagnostic's position, and frees the diagnostic.
static void report(const char *what, spv_result_t result, spv_diagnostic *out) {
  spv_diagnostic diagnostic = *out;
  printf("%s: %d", what, result);
  if (diagnostic) {
    spv_position_t at = diagnostic->position;
    printf(" at %zu %zu %zu, text %d, has words %d", at.line, at.column, at.index, diagnostic->isTextSource,
           diagnostic->error[0] != 0);
  }
  puts("");
  spvDiagnosticDestroy(diagnostic);
}

static void environments(void) {
  const char *names[] = {"spv1.0", "spv1.6", "vulkan1.1spv1.4", "vulkan1.4", "opencl2.1embedded", "opengl4.5", "metal", ""};
  for (size_t at = 0; at < COUNT(names); at++) {
    spv_target_env env = SPV_ENV_MAX;
    bool found = spvParseTargetEnv(names[at], &env);
    printf("\"%s\": %d %d %.10s\n", names[at], found, env, spvTargetEnvDescription(env));
  }
  for (uint32_t minor = 0; minor <= 5; minor++) {
    printf("Vulkan 1.%u:", minor);
    for (uint32_t spirv = 0; spirv <= 7; spirv++) {
      spv_target_env env;
      printf(" %d", spvParseVulkanEnv(1 << 22 | minor << 12, 1 << 16 | spirv << 8, &env) ? (int)env : -1);
    }
    puts("");
  }
  printf("versions:");
  for (int env = 0; env <= SPV_ENV_MAX + 1; env++) {
    spv_context context = spvContextCreate((spv_target_env)env);
    spv_binary binary = NULL;
    if (context) spvTextToBinary(context, "", 0, &binary, NULL);
    printf(" %x", binary ? binary->code[1] >> 8 : 0);
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
  }
  printf("\n%s %s, named %d\n", spvOpcodeString(128), spvOpcodeString(9),
         *spvSoftwareVersionString() && *spvSoftwareVersionDetailsString());
}

static void text(void) {
  const char *texts[] = {"OpNop\n  OpCapability Shadr", "%1 = OpString \"\xC3\xA9\" OpCapability Shadr",
                         "%1 = OpTypeInt 32 0 %2 = OpConstant %1 -1", "%1 = OpNonsense", NULL};
  spv_binary binary = NULL;
  spv_diagnostic diagnostic = NULL;
  for (size_t at = 0; at < COUNT(texts); at++) {
    report("as", spvTextToBinary(vulkan, texts[at], texts[at] ? strlen(texts[at]) : 0, &binary, &diagnostic), &diagnostic);
  }
  printf("as, an array: %d\n", spvTextToBinary(vulkan, "0x07230203, 0x10000, 0, 1, 0", 28, &binary, NULL) < 0);
  printf("as, to nowhere: %d\n", spvTextToBinary(vulkan, "OpNop", 5, NULL, NULL));

  const char numbered[] = "%7 = OpTypeFloat 32 %named = OpConstant %7 0.5\0 OpNonsense";
  uint32_t preserve = SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS;
  report("as", spvTextToBinaryWithOptions(vulkan, numbered, sizeof numbered, preserve, &binary, &diagnostic), &diagnostic);
  spvBinaryToText(vulkan, binary->code, binary->wordCount, SPV_BINARY_TO_TEXT_OPTION_PRINT, NULL, NULL);
  spv_text listing = NULL;
  report("dis, cut", spvBinaryToText(vulkan, binary->code, 10, 0, &listing, &diagnostic), &diagnostic);
  report("dis, null", spvBinaryToText(vulkan, NULL, 0, 0, &listing, &diagnostic), &diagnostic);
  spvTextDestroy(listing);
  spvBinaryDestroy(binary);

  spv_position_t position = {1, 2, 3};
  diagnostic = spvDiagnosticCreate(&position, "mine");
  report(diagnostic->error, spvDiagnosticPrint(NULL), &diagnostic);
}

// Prints a hash of the disassembly under each option.
static void disassemblies(spv_const_context context, spv_binary binary) {
  printf("dis:");
  for (uint32_t option = SPV_BINARY_TO_TEXT_OPTION_COLOR; option <= 1 << 10; option <<= 1) {
    spv_text listing = NULL;
    spvBinaryToText(context, binary->code, binary->wordCount, option, &listing, NULL);
    printf(" %08x", listing ? hash(0, listing->str, listing->length + 1) : 0);
    spvTextDestroy(listing);
  }
  puts("");
}

static spv_result_t print_header(void *left, spv_endianness_t endianness, uint32_t magic, uint32_t version,
                                 uint32_t generator, uint32_t bound, uint32_t reserved) {
  printf("  header %d %x %x %x %u %u\n", endianness, magic, version, generator, bound, reserved);
  return *(int *)left ? SPV_SUCCESS : SPV_UNSUPPORTED;
}

static spv_result_t print_instruction(void *left, const spv_parsed_instruction_t *it) {
  printf("  %s %08x %d %u %u:", spvOpcodeString(it->opcode), hash(0, it->words, it->num_words * 4u), it->ext_inst_type,
         it->type_id, it->result_id);
  for (const spv_parsed_operand_t *operand = it->operands; operand < it->operands + it->num_operands; operand++) {
    printf(" %u+%u=%d", operand->offset, operand->num_words, operand->type);
    if (operand->number_kind) printf("/%d/%u/%d", operand->number_kind, operand->number_bit_width, operand->fp_encoding);
  }
  puts("");
  return --*(int *)left ? SPV_SUCCESS : SPV_REQUESTED_TERMINATION;
}

// The callbacks stop it after `most` instructions.
static void parse(const char *what, const uint32_t *words, size_t count, int most) {
  spv_diagnostic diagnostic = NULL;
  report(what, spvBinaryParse(vulkan, &most, words, count, print_header, print_instruction, &diagnostic), &diagnostic);
}

static void parsing(void) {
  spv_binary binary = assemble(OPERANDS);
  parse("parse", binary->code, binary->wordCount, -1);
  parse("parse, cut", binary->code, 13, -1);
  parse("parse, stopped before the cut", binary->code, 13, 1);
  parse("parse, stopped at the header", binary->code, 13, 0);
  parse("parse, half a header", binary->code, 3, -1);
  printf("parse, no callbacks: %d\n", spvBinaryParse(vulkan, NULL, binary->code, binary->wordCount, NULL, NULL, NULL));
  for (size_t at = 0; at < binary->wordCount; at++) binary->code[at] = __builtin_bswap32(binary->code[at]);
  parse("parse, big-endian", binary->code, 5, -1);
  spvBinaryDestroy(binary);
  binary = assemble("OpNop !0x00010009 OpNop");
  parse("parse, unknown opcode", binary->code, binary->wordCount, -1);
  spvBinaryDestroy(binary);
}

static void validate(const char *what, const char *text, spv_const_validator_options options) {
  spv_binary binary = assemble(text);
  spv_const_binary_t view = {binary->code, binary->wordCount};
  spv_diagnostic diagnostic = NULL;
  spv_result_t result =
      options ? spvValidateWithOptions(vulkan, options, &view, &diagnostic) : spvValidate(vulkan, &view, &diagnostic);
  report(what, result, &diagnostic);
  spvBinaryDestroy(binary);
}

static void validation(void) {
  validate("val", SHADER, NULL);
  validate("val, capability", "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", NULL);
  validate("val, layout", "OpCapability Shader " COMPUTE TYPES "OpName %one \"late\" " MAIN(""), NULL);
  validate("val, data", "OpCapability Shader " COMPUTE TYPES MAIN("%x = OpFAdd %uint %one %one"), NULL);
  validate("val, id", "OpCapability Shader " COMPUTE TYPES MAIN("%x = OpIAdd %uint %one %nothing"), NULL);

  const struct {
    void (*set)(spv_validator_options, bool);
    const char *text;
  } switches[] = {
      {spvValidatorOptionsSetScalarBlockLayout, PACKED},
      {spvValidatorOptionsSetSkipBlockLayout, PACKED},
      {spvValidatorOptionsSetRelaxBlockLayout, PACKED},
      {spvValidatorOptionsSetRelaxLogicalPointer, ILLEGAL},
      {spvValidatorOptionsSetBeforeHlslLegalization, ILLEGAL},
      {spvValidatorOptionsSetFriendlyNames, ILLEGAL},
  };
  spv_validator_options options = spvValidatorOptionsCreate();
  for (size_t at = 0; at < COUNT(switches); at++) {
    switches[at].set(options, true);
    validate("val, switch on", switches[at].text, options);
    switches[at].set(options, false);
    validate("val, switch off", switches[at].text, options);
  }
  for (uint32_t most = 1; most <= 2; most++) {
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_struct_members, most);
    validate("val, limit", PACKED, options);
  }
  spvValidatorOptionsDestroy(options);
}

static int errors;

static void count_errors(spv_message_level_t level, const char *source, const spv_position_t *at, const char *message) {
  (void)source;
  errors += level == SPV_MSG_ERROR && at && *message;
}

static spv_optimizer_t *new_optimizer(spv_target_env env) {
  spv_optimizer_t *optimizer = spvOptimizerCreate(env);
  spvOptimizerSetMessageConsumer(optimizer, count_errors);
  return optimizer;
}

// Prints the result, whether the output is valid, and what is left in it; and frees the optimizer.
static void optimize(const char *what, const char *text, spv_optimizer_t *optimizer, spv_optimizer_options options) {
  const char *marks[] = {"OpIAdd", "OpName", " Binding", "SpecId 3", " Location"};
  spv_binary input = assemble(text), output = NULL;
  errors = 0;
  printf("%s: %d", what, spvOptimizerRun(optimizer, input->code, input->wordCount, &output, options));
  printf(", told %d", errors > 0);
  if (output) {
    spv_text listing = NULL;
    printf(", valid %d, has", spvValidateBinary(vulkan, output->code, output->wordCount, NULL) == SPV_SUCCESS);
    spvBinaryToText(vulkan, output->code, output->wordCount, 0, &listing, NULL);
    for (size_t at = 0; at < COUNT(marks); at++) printf(" %d", strstr(listing->str, marks[at]) != NULL);
    spvTextDestroy(listing);
  }
  puts("");
  spvBinaryDestroy(input);
  spvBinaryDestroy(output);
  spvOptimizerDestroy(optimizer);
}

static spv_optimizer_t *with(void (*add_passes)(spv_optimizer_t *)) {
  spv_optimizer_t *optimizer = new_optimizer(SPV_ENV_VULKAN_1_1);
  add_passes(optimizer);
  return optimizer;
}

static void strip(spv_optimizer_t *optimizer) {
  const char *flags[] = {"--strip-debug", "--set-spec-const-default-value=3:8"};
  if (!spvOptimizerRegisterPassesFromFlags(optimizer, flags, COUNT(flags))) abort();
}

static void keep_interface(spv_optimizer_t *optimizer) {
  const char *flags[] = {"-O"};
  if (!spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(optimizer, flags, 1)) abort();
}

static void optimization(void) {
  const char *flags[] = {"-Os", "--scalar-replacement=0", "--no-such-pass", "O", "--preserve-bindings", "--skip-validation"};
  spv_optimizer_t *optimizer = new_optimizer(SPV_ENV_VULKAN_1_1);
  for (size_t at = 0; at < COUNT(flags); at++) {
    errors = 0;
    printf("%s: %d", flags[at], spvOptimizerRegisterPassFromFlag(optimizer, flags[at]));
    printf(", told %d\n", errors > 0);
  }
  spvOptimizerDestroy(optimizer);

  spv_optimizer_options options = spvOptimizerOptionsCreate();
  optimize("no passes", SHADER, new_optimizer(SPV_ENV_VULKAN_1_1), options);
  optimize("-O", SHADER, with(spvOptimizerRegisterPerformancePasses), options);
  optimize("-Os", SHADER, with(spvOptimizerRegisterSizePasses), options);
  optimize("flags", SHADER, with(strip), options);
  optimize("the interface kept", SHADER, with(keep_interface), options);
  optimize("too new", SHADER, new_optimizer(SPV_ENV_VULKAN_1_0), options);
  optimize("invalid", PACKED, with(strip), options);
  spvOptimizerOptionsSetRunValidator(options, false);
  optimize("not validated", PACKED, with(strip), options);
  spvOptimizerOptionsSetRunValidator(options, true);

  spv_validator_options relaxed = spvValidatorOptionsCreate();
  spvValidatorOptionsSetBeforeHlslLegalization(relaxed, true);
  spvOptimizerOptionsSetValidatorOptions(options, relaxed);
  spvValidatorOptionsDestroy(relaxed);
  optimize("relaxed", ILLEGAL, with(spvOptimizerRegisterPerformancePasses), options);
  optimize("legalized", ILLEGAL, with(spvOptimizerRegisterLegalizationPasses), options);
  spvOptimizerOptionsSetPreserveBindings(options, true);
  optimize("bindings kept", SHADER, with(spvOptimizerRegisterPerformancePasses), options);
  spvOptimizerOptionsSetPreserveSpecConstants(options, true);
  optimize("constants kept", SHADER, with(spvOptimizerRegisterPerformancePasses), options);
  spvOptimizerOptionsDestroy(options);
}

// Stores a hash of what it makes. The context is shared.
static void *work(void *outcome) {
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  for (int round = 0; round < 20; round++) {
    spv_optimizer_t *optimizer = with(spvOptimizerRegisterPerformancePasses);
    spv_binary input = assemble(SHADER), output = NULL;
    if (spvOptimizerRun(optimizer, input->code, input->wordCount, &output, options) != SPV_SUCCESS) abort();
    if (spvValidateBinary(vulkan, output->code, output->wordCount, NULL) != SPV_SUCCESS) abort();
    *(uint32_t *)outcome = hash(*(uint32_t *)outcome, output->code, output->wordCount * 4);
    spvBinaryDestroy(input);
    spvBinaryDestroy(output);
    spvOptimizerDestroy(optimizer);
  }
  spvOptimizerOptionsDestroy(options);
  return NULL;
}

static void threads(void) {
  pthread_t workers[4];
  uint32_t outcomes[COUNT(workers)] = {0}, alone = 0;
  for (size_t at = 0; at < COUNT(workers); at++) pthread_create(&workers[at], NULL, work, &outcomes[at]);
  work(&alone);
  for (size_t at = 0; at < COUNT(workers); at++) {
    pthread_join(workers[at], NULL);
    printf("thread %zu agrees: %d\n", at, outcomes[at] == alone);
  }
}

static void file(const char *env_name, const char *path) {
  static char text[1 << 22];
  spv_target_env env;
  FILE *stream = fopen(path, "rb");
  if (!stream || !spvParseTargetEnv(env_name, &env)) abort();
  size_t length = fread(text, 1, sizeof text, stream);
  fclose(stream);

  spv_context context = spvContextCreate(env);
  spv_binary binary = NULL, output = NULL;
  printf("%s: assembles %d\n", path, spvTextToBinary(context, text, length, &binary, NULL) == SPV_SUCCESS);
  if (binary) {
    parse("parse", binary->code, binary->wordCount, -1);
    disassemblies(context, binary);
    spv_optimizer_t *optimizer = new_optimizer(env);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerRegisterPassFromFlag(optimizer, "--strip-debug");
    printf("valid %d", spvValidateBinary(context, binary->code, binary->wordCount, NULL) == SPV_SUCCESS);
    printf(", stripped %d\n", spvOptimizerRun(optimizer, binary->code, binary->wordCount, &output, options));
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
  }
  spvBinaryDestroy(binary);
  spvBinaryDestroy(output);
  spvContextDestroy(context);
}

int main(int count, char **arguments) {
  vulkan = spvContextCreate(SPV_ENV_VULKAN_1_1);
  for (int at = 1; at + 1 < count; at += 2) file(arguments[at], arguments[at + 1]);
  if (count == 1) {
    environments();
    text();
    spv_binary shader = assemble(SHADER);
    disassemblies(vulkan, shader);
    spvBinaryDestroy(shader);
    parsing();
    validation();
    optimization();
    threads();
  }
  spvContextDestroy(vulkan);
  return 0;
}
