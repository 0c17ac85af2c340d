export const UNRESOLVED = {
  'outcome-unknown': {
    label: 'Outcome unknown',
    advice:
      'An apply was cut off. Make sure that it has stopped, and that the state records all that it made.',
  },
  'state-rescued': {
    label: 'State rescued',
    advice: 'An apply could not save its state. Push the copy that Planlock kept.',
  },
};
