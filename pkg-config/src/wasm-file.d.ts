declare module "spvlab.wasm" {
  const base64: string;
  export default base64;
}
