/** Someone's word that a deleted project's resources are to be left as they are. */
export interface Abandonment {
  projectKey: string;
  /** It holds for as long as the pull makes the same change to the same project. */
  basis: string;
  users: string[];
  /** Enough people have given it. */
  complete: boolean;
}
