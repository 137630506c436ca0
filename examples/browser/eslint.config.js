import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["public/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["public/**"], languageOptions: { globals: globals.node } },
];
