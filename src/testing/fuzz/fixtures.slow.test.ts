import { testDamagedFixtures } from './checks';

testDamagedFixtures([2, 3, 4, 5, 6, 7]);
