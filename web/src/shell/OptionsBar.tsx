import { ListOrdered, SlidersHorizontal, ToggleLeft } from "lucide-preact";
import { choosePipeline } from "../state/pipeline.ts";
import { setEnabled } from "../state/switches.ts";
import { catalog } from "../state/vocabulary.ts";
import { options, setOptions } from "../state/workspace.ts";
import { Checkbox, Segmented } from "../ui/controls.tsx";
import { Popover } from "../ui/overlays.tsx";
import { FP_MODES, type Options } from "../workspace/format.ts";
import { countMoreOptions, MoreOptions } from "./MoreOptions.tsx";
import { PipelineEditor } from "./PipelineEditor.tsx";

const FP_HELP = "module: what the module allows. strict: only rewrites that keep every bit. fast: anything.";

export function OptionsBar() {
  const { pipeline, targetEnv, fp, check, disabled } = options.value;
  const environments = new Set([...(catalog.value?.targetEnvs ?? []), ...(targetEnv === null ? [] : [targetEnv])]);
  return (
    <section class="options-bar" aria-label="Options">
      <div class="group">
        <Segmented
          label="Pipeline"
          value={Array.isArray(pipeline) ? "custom" : pipeline}
          choices={[
            ["O", "-O"],
            ["Os", "-Os"],
            ["custom", "Custom"],
          ]}
          onChange={choosePipeline}
        />
        <Popover label="Edit passes" icon={ListOrdered}>
          {() => <PipelineEditor />}
        </Popover>
      </div>
      <label class="field" title="With “default”, the module's own version, and no client API's rules.">
        Target
        <select
          value={targetEnv ?? ""}
          onChange={({ currentTarget }) => setOptions({ targetEnv: currentTarget.value || null })}
        >
          <option value="">default</option>
          {Array.from(environments, (environment) => (
            <option key={environment}>{environment}</option>
          ))}
        </select>
      </label>
      <label class="field" title={FP_HELP}>
        Floats
        <select value={fp} onChange={({ currentTarget }) => setOptions({ fp: currentTarget.value as Options["fp"] })}>
          {FP_MODES.map((mode) => (
            <option key={mode}>{mode}</option>
          ))}
        </select>
      </label>
      <Popover label="More options" icon={SlidersHorizontal} badge={countMoreOptions(options.value)}>
        {() => <MoreOptions />}
      </Popover>
      <Checkbox
        checked={check}
        title="Run the module before and after each pass, at every edit"
        onChange={(checked) => setOptions({ check: checked })}
      >
        Check each pass
      </Checkbox>
      {disabled.length > 0 && (
        <div class="group disabled-rules" role="group" aria-label="Disabled rules">
          {disabled.map((rule) => (
            <button
              key={rule}
              type="button"
              aria-label={`Enable ${rule}`}
              title="Disabled. Enable it again"
              onClick={() => setEnabled(rule, true)}
            >
              <ToggleLeft /> <code>{rule}</code>
            </button>
          ))}
        </div>
      )}
    </section>
  );
}
