import js from '@eslint/js';

// Paths are relative to loadtest/, where `npm run lint` runs it.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error' } },
  { files: ['k6/*.js'], languageOptions: { globals: { __ENV: 'readonly', open: 'readonly', console: 'readonly', crypto: 'readonly', setTimeout: 'readonly' } } },
  // tsc knows the globals of the browser and of Node, and reports an undefined name.
  { files: ['internal/console/page/*.js', 'internal/course/script/*.js', 'internal/render/script/*.js', 'e2e/drill/testdata/node/*.js'], rules: { 'no-undef': 'off' } },
];
