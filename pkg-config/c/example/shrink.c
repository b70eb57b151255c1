// Assembles a module, optimizes it, and prints the result.
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <string.h>

static const char LIBRARY[] =
    "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450\n"
    "OpDecorate %f LinkageAttributes \"f\" Export\n"
    "%int = OpTypeInt 32 1  %signature = OpTypeFunction %int %int\n"
    "%f = OpFunction %int None %signature  %x = OpFunctionParameter %int\n"
    "%start = OpLabel  %zero = OpBitwiseXor %int %x %x  OpReturnValue %zero  OpFunctionEnd\n";

static void print_message(spv_message_level_t level, const char *source, const spv_position_t *at, const char *message) {
  (void)source;
  fprintf(stderr, "%s: instruction %zu: %s\n", level == SPV_MSG_WARNING ? "warning" : "error", at->index, message);
}

int main(void) {
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_optimizer_options options = spvOptimizerOptionsCreate();
  spvOptimizerSetMessageConsumer(optimizer, print_message);
  spvOptimizerRegisterSizePasses(optimizer);

  spv_binary input = NULL, output = NULL;
  spv_diagnostic diagnostic = NULL;
  const uint32_t style = SPV_BINARY_TO_TEXT_OPTION_PRINT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  spv_result_t result = spvTextToBinary(context, LIBRARY, strlen(LIBRARY), &input, &diagnostic);
  if (result == SPV_SUCCESS) result = spvOptimizerRun(optimizer, input->code, input->wordCount, &output, options);
  if (result == SPV_SUCCESS) result = spvBinaryToText(context, output->code, output->wordCount, style, NULL, &diagnostic);
  if (diagnostic) spvDiagnosticPrint(diagnostic);

  spvDiagnosticDestroy(diagnostic);
  spvBinaryDestroy(input);
  spvBinaryDestroy(output);
  spvOptimizerOptionsDestroy(options);
  spvOptimizerDestroy(optimizer);
  spvContextDestroy(context);
  return result != SPV_SUCCESS;
}
